# unspill_embed_files(OUTPUT GLOB) writes {"name", R"(contents)"}, for each file that matches.
# Configuring runs again whenever one of them changes.
function(unspill_embed_files output pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set(entries "")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    file(READ ${file} text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  file(CONFIGURE OUTPUT ${output} CONTENT "@entries@" @ONLY)
endfunction()
