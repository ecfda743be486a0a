# Each folder that holds *.cpp files becomes one executable, test_<folder>. A folder's own
# CMakeLists.txt, if it has one, can add to that target or register tests of another kind.
find_package(GTest REQUIRED CONFIG)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

# One precompiled header serves every test, so all of them compile with the same options.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
add_compile_options(-O0)
add_compile_definitions(UNSPILL_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                        UNSPILL_BINARY_DIR="${PROJECT_BINARY_DIR}")

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC unspill_library GTest::gmock_main)
target_precompile_headers(test_support PRIVATE
  <gmock/gmock.h> <gtest/gtest.h> <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h>
  <filesystem> <fstream> <span>)

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders support)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE test_support)
    target_precompile_headers(test_${folder} REUSE_FROM test_support)
    gtest_discover_tests(test_${folder} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                         NO_PRETTY_VALUES PROPERTIES LABELS ${folder} TIMEOUT 600)
  endif()
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
