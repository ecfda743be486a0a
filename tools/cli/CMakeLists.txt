find_package(CLI11 REQUIRED CONFIG)
find_path(DTL_INCLUDE_DIR dtl/dtl.hpp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/Main\\.cpp$")
add_library(unspill_cli STATIC ${sources})
target_include_directories(unspill_cli PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                                       PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(unspill_cli SYSTEM PRIVATE ${DTL_INCLUDE_DIR})
target_compile_definitions(unspill_cli PRIVATE UNSPILL_VERSION="${PROJECT_VERSION}")
target_link_libraries(unspill_cli PUBLIC unspill_library PRIVATE CLI11::CLI11 unspill_device unspill_fixes)
target_precompile_headers(unspill_cli PRIVATE
  <llvm/ADT/StringExtras.h> <llvm/Support/FileSystem.h> <llvm/Support/FormatVariadic.h>
  <llvm/Support/JSON.h> <llvm/Support/raw_ostream.h> <filesystem> <functional> <map> <set> <span>)

unspill_embed_files(RulePages.inc ${PROJECT_SOURCE_DIR}/docs/rules/*.md)
unspill_embed_files(SectionSchemas.inc ${PROJECT_SOURCE_DIR}/rules/sections/*.json)

add_executable(unspill Main.cpp)
target_link_libraries(unspill PRIVATE unspill_cli)
add_dependencies(unspill unspill-injection unspill-recorder unspill-runner)

add_custom_target(refresh-reference
  COMMAND unspill generate schema -o ${PROJECT_SOURCE_DIR}/rules/unspill.schema.json
  COMMAND unspill generate settings -o ${PROJECT_SOURCE_DIR}/docs/settings.md VERBATIM)

# dtl 1.20 has a member function that does not compile. It is unused, but Clang checks it anyway.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set_source_files_properties(Patch.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
    "-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20")
endif()
