# The tarball's unspill: the same objects, linked statically, so that it needs nothing but a kernel.

# Debian's exported targets make Clang's archives depend on the shared libLLVM, so the archives are
# named directly. The linker takes only the members that are used.
file(GLOB llvmArchives ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a ${LLVM_LIBRARY_DIR}/libLLVM[A-Z]*.a)
set(ownLibraries unspill_cli unspill_device unspill_fixes unspill_launch unspill_library)
list(TRANSFORM ownLibraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE ownArchives)

add_executable(unspill_standalone EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tools/cli/Main.cpp)
set_target_properties(unspill_standalone PROPERTIES OUTPUT_NAME unspill
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/standalone)
target_link_libraries(unspill_standalone PRIVATE -static -Wl,--gc-sections -Wl,--start-group
  ${ownArchives} ${llvmArchives} -lyaml-cpp -lz -lzstd -Wl,--end-group)
add_dependencies(unspill_standalone ${ownLibraries})
set_target_properties(unspill_standalone PROPERTIES LINK_DEPENDS "${ownArchives}")
install(TARGETS unspill_standalone DESTINATION bin COMPONENT standalone EXCLUDE_FROM_ALL)

# The terms of what is linked in.
foreach(package llvm-22-dev libclang-22-dev libyaml-cpp-dev libcli11-dev libdtl-dev zlib1g-dev
                libzstd-dev nlohmann-json3-dev libc6-dev libstdc++-12-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright terms)
  install(FILES ${terms} DESTINATION share/doc/unspill/third-party RENAME ${package}.txt
          COMPONENT standalone EXCLUDE_FROM_ALL)
endforeach()
