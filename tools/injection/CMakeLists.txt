# NVIDIA's driver loads this into a CUDA application. It finds the driver and CUPTI at run time, so
# it builds with no toolkit. Like the layer, it exports little and brings its C++ runtime.
add_library(unspill-injection MODULE
  Allocations.cpp Capturer.cpp Cuda.cpp Injection.cpp Stopwatch.cpp Variables.cpp)
target_link_libraries(unspill-injection PRIVATE unspill_journal ${CMAKE_DL_LIBS})
target_link_options(unspill-injection PRIVATE -static-libstdc++ LINKER:-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_options(unspill-injection PRIVATE -O2)
