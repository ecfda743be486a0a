set(decisions ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/decisions.py
    --unspill $<TARGET_FILE:unspill>)
add_test(NAME Decisions.FetchPackages
         COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/corpus --fetch-only
                 darktable gegl opencv ufo-filters-data)
add_test(NAME Decisions.OfBenchmarks COMMAND ${decisions} benchmarks)
add_test(NAME Decisions.OfHazards COMMAND ${decisions} hazards)
set_tests_properties(Decisions.FetchPackages PROPERTIES FIXTURES_SETUP packages)
set_tests_properties(Decisions.OfBenchmarks PROPERTIES FIXTURES_REQUIRED packages)
set_tests_properties(Decisions.FetchPackages Decisions.OfBenchmarks Decisions.OfHazards
                     PROPERTIES LABELS decisions)
