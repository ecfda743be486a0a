# What the CLI's --export-fixes and the clang-tidy plugin share.
add_library(unspill_fixes STATIC Exportable.cpp)
target_include_directories(unspill_fixes PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(unspill_fixes PUBLIC unspill_library)
