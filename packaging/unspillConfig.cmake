# find_package(unspill) gives the tool unspill::unspill and unspill_rewrite_kernels().
# find_package(unspill COMPONENTS library) also gives unspill::library, which needs Clang 22.

if(NOT TARGET unspill::unspill)
  get_filename_component(_unspill_tool "${CMAKE_CURRENT_LIST_DIR}/../../../bin/unspill" ABSOLUTE)
  add_executable(unspill::unspill IMPORTED)
  set_target_properties(unspill::unspill PROPERTIES IMPORTED_LOCATION "${_unspill_tool}")
  unset(_unspill_tool)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/UnspillKernels.cmake")

foreach(_unspill_component IN LISTS unspill_FIND_COMPONENTS)
  if(_unspill_component STREQUAL "library" AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/unspillLibrary.cmake")
    include(CMakeFindDependencyMacro)
    # LLVM's package compiles C to look for its own dependencies.
    enable_language(C)
    find_dependency(Clang 22.1 CONFIG HINTS /usr/lib/llvm-22)
    find_dependency(yaml-cpp)
    include("${CMAKE_CURRENT_LIST_DIR}/unspillLibrary.cmake")
    set(unspill_library_FOUND TRUE)
  elseif(unspill_FIND_REQUIRED_${_unspill_component})
    set(unspill_FOUND FALSE)
    set(unspill_NOT_FOUND_MESSAGE "this installation has no component '${_unspill_component}'")
  endif()
endforeach()
