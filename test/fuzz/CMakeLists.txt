target_link_libraries(test_fuzz PRIVATE unspill_device)

add_executable(unspill-fuzz EXCLUDE_FROM_ALL driver/Main.cpp Readers.cpp)
target_include_directories(unspill-fuzz PRIVATE ..)
target_link_libraries(unspill-fuzz PRIVATE unspill_device)
target_link_options(unspill-fuzz PRIVATE -fsanitize=fuzzer)
