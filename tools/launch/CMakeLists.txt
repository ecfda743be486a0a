# What the CLI, the recorders and the runner share. It links no LLVM, since drivers bring their own.
find_package(nlohmann_json 3.9 REQUIRED)
add_library(unspill_launch STATIC
  Channel.cpp Compare.cpp Encoding.cpp Errors.cpp Launch.cpp Recording.cpp Turns.cpp)
target_include_directories(unspill_launch PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..
                                                 ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(unspill_launch PUBLIC CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(unspill_launch PRIVATE nlohmann_json::nlohmann_json)
