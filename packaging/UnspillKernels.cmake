cmake_policy(VERSION 3.20...3.25)

# unspill_rewrite_kernels(<name> SOURCES <file>...
#                         [OUTPUT_DIR <dir>] [RULES <file>] [DEPENDS <file>...]
#                         [OPTIONS <option>...] [BUILD_OPTIONS <option>...])
#
# Adds the target <name>, which writes rewritten copies of the sources under OUTPUT_DIR (default:
# <name> in the current binary directory), and sets <name>_OUTPUTS to their paths.
function(unspill_rewrite_kernels name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIR;RULES" "SOURCES;DEPENDS;OPTIONS;BUILD_OPTIONS")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "unspill_rewrite_kernels takes a name, then SOURCES and the kernel files")
  endif()
  if(NOT arg_OUTPUT_DIR)
    set(arg_OUTPUT_DIR ${name})
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIR BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  if(arg_RULES)
    cmake_path(ABSOLUTE_PATH arg_RULES NORMALIZE)
    list(APPEND arg_OPTIONS --rules "${arg_RULES}")
  endif()

  set(sources "")
  set(rules ${arg_RULES})
  set(root "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND sources "${source}")
    # The copies keep their places below the deepest directory that holds all the sources.
    cmake_path(GET source PARENT_PATH folder)
    if(root STREQUAL "")
      set(root "${folder}")
    endif()
    cmake_path(IS_PREFIX root "${source}" holds)
    while(NOT holds)
      cmake_path(GET root PARENT_PATH root)
      cmake_path(IS_PREFIX root "${source}" holds)
    endwhile()
    set(below "")
    while(NOT folder STREQUAL below)
      foreach(file .unspill.yaml .unspill.tuned.yaml .unspill/rules.yaml)
        if(EXISTS "${folder}/${file}")
          list(APPEND rules "${folder}/${file}")
        endif()
      endforeach()
      set(below "${folder}")
      cmake_path(GET folder PARENT_PATH folder)
    endwhile()
  endforeach()
  list(REMOVE_DUPLICATES rules)

  set(outputs "")
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${root}")
    list(APPEND outputs "${arg_OUTPUT_DIR}/${source}")
  endforeach()
  add_custom_command(OUTPUT ${outputs}
    COMMAND unspill::unspill fix --quiet --output-dir "${arg_OUTPUT_DIR}" ${arg_OPTIONS} ${sources}
            -- ${arg_BUILD_OPTIONS}
    DEPENDS unspill::unspill ${sources} ${rules} ${arg_DEPENDS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Rewriting the kernels of ${name}" VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${outputs})
  set(${name}_OUTPUTS ${outputs} PARENT_SCOPE)
endfunction()
