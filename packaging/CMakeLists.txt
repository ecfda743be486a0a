# Installing, the CMake package, the .deb and the tarball. The components are
#   tool        unspill, linked to the system's LLVM
#   standalone  unspill, linked statically; in the tarball only
#   library     libunspill.a and its headers; not in the tarball
#   common      everything else
include(CMakePackageConfigHelpers)

add_executable(unspill::unspill ALIAS unspill)
add_library(unspill::library ALIAS unspill_library)
target_compile_features(unspill_library INTERFACE cxx_std_20)
include(UnspillKernels.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

install(TARGETS unspill DESTINATION bin COMPONENT tool)
# The tool finds the runner and the recorders relative to itself, so these folders are fixed.
install(TARGETS unspill-runner unspill-recorder unspill-injection unspill-tidy
        RUNTIME DESTINATION bin COMPONENT common LIBRARY DESTINATION lib COMPONENT common)

set_target_properties(unspill_library PROPERTIES EXPORT_NAME library)
install(TARGETS unspill_library EXPORT library DESTINATION lib COMPONENT library
        INCLUDES DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include COMPONENT library)
install(EXPORT library NAMESPACE unspill:: FILE unspillLibrary.cmake
        DESTINATION lib/cmake/unspill COMPONENT library)
write_basic_package_version_file(unspillConfigVersion.cmake COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)
install(FILES unspillConfig.cmake UnspillKernels.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/unspillConfigVersion.cmake
        DESTINATION lib/cmake/unspill COMPONENT common)

set(documents "")
macro(install_generated document path)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/share/${path})
  add_custom_command(OUTPUT ${output} COMMAND unspill generate ${document} -o ${output}
                     DEPENDS unspill VERBATIM)
  cmake_path(GET output PARENT_PATH folder)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  install(FILES ${output} DESTINATION ${folder} COMPONENT common)
  list(APPEND documents ${output})
endmacro()
install_generated(man man/man1/unspill.1)
install_generated(bash bash-completion/completions/unspill)
install_generated(zsh zsh/vendor-completions/_unspill)
install_generated(fish fish/vendor_completions.d/unspill.fish)
install_generated(schema unspill/unspill.schema.json)
add_custom_target(unspill_installed ALL DEPENDS ${documents}
                  unspill-runner unspill-recorder unspill-injection unspill-tidy)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/rules/ DESTINATION share/unspill COMPONENT common
        PATTERN sections EXCLUDE PATTERN unspill.schema.json EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/unspill COMPONENT common)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/unspill COMPONENT common
        OPTIONAL)

include(Standalone.cmake)

set(CPACK_PACKAGE_CONTACT "The unspill project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "source-to-source optimiser for GPU kernels")
set(CPACK_PACKAGE_DESCRIPTION
    "unspill rewrites OpenCL, CUDA and HIP so that a kernel's data lives where the GPU\nreads it fastest. Results and host code stay the same.")
set(CPACK_PACKAGE_FILE_NAME unspill-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-22, clang-tidy-22, oclgrind, rocm-device-libs")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libclang-22-dev, libclang-cpp22-dev, libyaml-cpp-dev, llvm-22-dev")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/PerGenerator.cmake)
include(CPack)

add_custom_target(deb COMMAND ${CMAKE_CPACK_COMMAND} -G DEB
                  WORKING_DIRECTORY ${PROJECT_BINARY_DIR} USES_TERMINAL)
add_custom_target(tarball COMMAND ${CMAKE_CPACK_COMMAND} -G TGZ
                  WORKING_DIRECTORY ${PROJECT_BINARY_DIR} USES_TERMINAL)
add_dependencies(deb unspill_installed)
add_dependencies(tarball unspill_installed unspill_standalone)
