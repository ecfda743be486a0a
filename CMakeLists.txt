cmake_minimum_required(VERSION 3.25)

if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER clang-22)
  set(CMAKE_CXX_COMPILER clang++-22)
endif()
project(unspill VERSION 0.1.0 LANGUAGES C CXX)

option(UNSPILL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(UNSPILL_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(cmake/Toolchain.cmake)

find_package(Clang 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(yaml-cpp REQUIRED)

add_subdirectory(rewriters)
add_subdirectory(tools)
if(UNSPILL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
