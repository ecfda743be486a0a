# Warnings, and the settings that keep rebuilds short.

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${UNSPILL_WERROR}>:-Werror>)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_link_options(-fuse-ld=lld-22)
  # libstdc++ 12 calls a deprecated function of its own from std::stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
  # ccache can reuse a precompiled header only if the header holds no timestamp.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()

if(UNSPILL_SANITIZE)
  add_compile_options(-fsanitize=${UNSPILL_SANITIZE} -fno-sanitize-recover=all -gline-tables-only)
  add_link_options(-fsanitize=${UNSPILL_SANITIZE})
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()
