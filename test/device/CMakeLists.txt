find_package(OpenCL REQUIRED)
add_executable(test-host host/Host.cpp)
target_include_directories(test-host PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(test-host PRIVATE OpenCL::OpenCL)
# It is also the program that bench/recording-cost times.
target_compile_options(test-host PRIVATE -O2)

target_link_libraries(test_device PRIVATE unspill_device)
add_dependencies(test_device test-host unspill unspill-injection unspill-recorder unspill-runner)
