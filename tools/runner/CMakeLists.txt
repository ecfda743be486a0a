find_package(OpenCL REQUIRED)
add_executable(unspill-runner Contents.cpp Device.cpp Main.cpp Stage.cpp)
target_link_libraries(unspill-runner PRIVATE unspill_launch OpenCL::OpenCL)
target_precompile_headers(unspill-runner PRIVATE OpenCL.h)
