# These files are compiled into the binary.
find_file(DYGRAPHS dygraph.min.js PATHS /usr/share/javascript/dygraphs REQUIRED NO_CMAKE_FIND_ROOT_PATH
          DOC "The charting library, from Debian's libjs-dygraphs")
set(files page.html style.css icon.svg cards.js charts.js dom.js fetch.js formats.js range.js view.js
          ${DYGRAPHS})
set(cases "")
foreach(file IN LISTS files)
  file(READ ${file} text)
  cmake_path(GET file FILENAME name)
  string(APPEND cases "  if (name == \"${name}\") return R\"embedded(${text})embedded\";\n")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
configure_file(files.cpp.in files.cpp @ONLY)
target_sources(pmu_http PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/files.cpp)
