# A project that rewrites its kernels as it builds.
cmake_minimum_required(VERSION 3.25)
project(example LANGUAGES CXX)

set(UNSPILL_REPOSITORY "" CACHE STRING "Build unspill from this git URL, not an installed one")
option(WITH_LIBRARY "Also build a program that links unspill" OFF)

if(UNSPILL_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(unspill GIT_REPOSITORY ${UNSPILL_REPOSITORY} GIT_TAG HEAD)
  FetchContent_MakeAvailable(unspill)
elseif(WITH_LIBRARY)
  find_package(unspill REQUIRED COMPONENTS library)
else()
  find_package(unspill REQUIRED)
endif()

unspill_rewrite_kernels(kernels SOURCES kernels/scale.cl BUILD_OPTIONS -cl-std=CL1.2)

if(WITH_LIBRARY)
  add_executable(rewrite rewrite.cpp)
  target_link_libraries(rewrite PRIVATE unspill::library)
endif()
