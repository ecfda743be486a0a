# The injection library for CUDA writes through it too.
add_library(unspill_journal STATIC Journal.cpp)
target_link_libraries(unspill_journal PUBLIC unspill_launch)

# The layer lives in other people's processes, so it exports two names and brings its C++ runtime.
add_library(unspill-recorder MODULE Layer.cpp Snapshot.cpp Tracker.cpp)
target_link_libraries(unspill-recorder PRIVATE unspill_journal)
target_link_options(unspill-recorder PRIVATE -static-libstdc++ LINKER:-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Every launch of the recorded program goes through it, in any type of build.
target_compile_options(unspill-recorder PRIVATE -O2)
