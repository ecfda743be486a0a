# The layers, lowest first. Each is compiled against a folder of links to itself and to those below
# it, so a layer cannot include one above.
set(layers source language analysis steps rules engine)

set(clangHeaders ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include)
unspill_embed_files(ClangHeaders.inc
  FROM ${clangHeaders} opencl-c*.h __clang_cuda*.h __clang_hip*.h cuda_wrappers/* cuda_wrappers/*/*
  std*.h __std*.h __float*.h float.h limits.h inttypes.h iso646.h
  FROM ${CMAKE_CURRENT_SOURCE_DIR}/language/cuda/headers *.h fallback/*.h)
set_source_files_properties(language/cuda/Toolkit.cpp PROPERTIES
  COMPILE_DEFINITIONS UNSPILL_CLANG_HEADERS="${clangHeaders}")
unspill_embed_files(Presets.inc ${PROJECT_SOURCE_DIR}/rules/*.yaml)

add_library(unspill_library STATIC)
set_target_properties(unspill_library PROPERTIES OUTPUT_NAME unspill LINKER_LANGUAGE CXX)
target_include_directories(unspill_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_include_directories(unspill_library SYSTEM PUBLIC $<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS}>)
target_link_libraries(unspill_library PUBLIC clang-cpp LLVM yaml-cpp)

set(below "")
foreach(layer IN LISTS layers)
  set(view ${CMAKE_CURRENT_BINARY_DIR}/views/${layer})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${layer} ${view}/${layer} SYMBOLIC)
  list(APPEND below ${view})

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_library(unspill_${layer} OBJECT ${sources})
  target_include_directories(unspill_${layer} PRIVATE
    ${below} ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(unspill_${layer} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  if(layer STREQUAL "source")
    target_precompile_headers(unspill_source PRIVATE
      <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/Expr.h> <clang/AST/Stmt.h>
      <clang/AST/TypeLoc.h> <clang/Basic/SourceManager.h> <clang/Lex/Lexer.h>
      <clang/Lex/Preprocessor.h> <llvm/ADT/StringExtras.h> <llvm/ADT/StringSet.h>
      <llvm/Support/FormatVariadic.h> <functional> <map> <set>)
  else()
    target_precompile_headers(unspill_${layer} REUSE_FROM unspill_source)
  endif()
  target_sources(unspill_library PRIVATE $<TARGET_OBJECTS:unspill_${layer}>)
endforeach()
