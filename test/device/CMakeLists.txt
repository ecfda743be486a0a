find_package(OpenCL REQUIRED)
add_executable(test-host host/Host.cpp)
target_include_directories(test-host PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(test-host PRIVATE OpenCL::OpenCL)
# It is also the program that bench/recording-cost times.
target_compile_options(test-host PRIVATE -O2)

target_link_libraries(test_device PRIVATE unspill_device)
add_dependencies(test_device test-host unspill unspill-injection unspill-recorder unspill-runner)

# One library under both names, in a folder that only the tests put on the LD_LIBRARY_PATH.
set(fakeCuda ${PROJECT_BINARY_DIR}/lib/fake-cuda)
add_library(fake-cuda SHARED cuda/FakeDriver.cpp)
target_include_directories(fake-cuda PRIVATE ${PROJECT_SOURCE_DIR}/tools)
set_target_properties(fake-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                           LIBRARY_OUTPUT_DIRECTORY ${fakeCuda})
add_custom_command(TARGET fake-cuda POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 ${fakeCuda}/libcupti.so)
add_dependencies(test_device fake-cuda)
