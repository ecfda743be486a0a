file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(unspill_library STATIC ${sources})
set_target_properties(unspill_library PROPERTIES OUTPUT_NAME unspill)
target_include_directories(unspill_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_include_directories(unspill_library SYSTEM PUBLIC $<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS}>)
target_link_libraries(unspill_library PUBLIC clang-cpp LLVM yaml-cpp)
target_precompile_headers(unspill_library PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/Expr.h> <clang/AST/Stmt.h>
  <clang/AST/TypeLoc.h> <clang/Basic/SourceManager.h> <clang/Lex/Lexer.h>
  <clang/Lex/Preprocessor.h> <llvm/ADT/StringExtras.h> <llvm/ADT/StringSet.h> <llvm/Support/FormatVariadic.h> <functional> <map> <set>)

unspill_embed_files(ClangHeaders.inc
  ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/opencl-c*.h)
unspill_embed_files(Presets.inc ${PROJECT_SOURCE_DIR}/rules/*.yaml)
target_include_directories(unspill_library PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
