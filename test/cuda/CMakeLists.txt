add_dependencies(test_cuda unspill_installed)

add_test(NAME Cuda.Judge COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/judge_test.py)
set_tests_properties(Cuda.Judge PROPERTIES LABELS cuda)

file(GLOB programs CONFIGURE_DEPENDS programs/*.cu)
foreach(program IN LISTS programs)
  get_filename_component(name ${program} NAME_WE)
  add_test(NAME Cuda.Program.${name}
           COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/programs_test.py ${program}
                   --unspill $<TARGET_FILE:unspill>)
  set_tests_properties(Cuda.Program.${name} PROPERTIES LABELS cuda TIMEOUT 600)
endforeach()
