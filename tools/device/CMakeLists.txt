# What record, verify, tune and report are made of, short of their command lines.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(unspill_device STATIC ${sources})
target_link_libraries(unspill_device PUBLIC unspill_library unspill_launch)
target_precompile_headers(unspill_device PRIVATE
  <llvm/ADT/StringExtras.h> <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h>
  <llvm/Support/MemoryBuffer.h> <chrono> <filesystem> <functional> <map> <set> <span>)

set(UNSPILL_ROCM_LIBRARIES /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode
    CACHE PATH "Where 'unspill report' finds AMD's device libraries")
target_compile_definitions(unspill_device PRIVATE UNSPILL_ROCM_LIBRARIES="${UNSPILL_ROCM_LIBRARIES}")
