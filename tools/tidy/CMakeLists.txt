# clang-tidy has the symbols of its own classes, and shares Clang's libraries with the plugin.
add_library(unspill-tidy MODULE Module.cpp)
target_link_libraries(unspill-tidy PRIVATE unspill_fixes)
target_link_options(unspill-tidy PRIVATE LINKER:--exclude-libs,ALL)
