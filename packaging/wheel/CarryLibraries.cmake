# Copies the shared libraries that the installed programs and plug-ins need into lib/, with their
# licences. auditwheel would leave out glib and X11, which a minimal system lacks, and pip does not
# run it at all.
set(tree ${CMAKE_INSTALL_PREFIX})
file(GLOB programs ${tree}/bin/irscope*)
# It needs only the C library, and must load the system's driver as it is.
list(FILTER programs EXCLUDE REGEX "irscope-run$")
file(GLOB plugins ${tree}/plugins/*/*.so)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} MODULES ${plugins}
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|pthread|resolv|rt|gcc_s|stdc\\+\\+)\\.so")

# Unlike RUNPATH, RPATH comes before LD_LIBRARY_PATH, where a compiler engineer has another LLVM.
function(look_in folder)
  foreach(file IN LISTS ARGN)
    execute_process(COMMAND ${patchelf} --force-rpath --set-rpath "$ORIGIN${folder}" ${file}
      COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
endfunction()
look_in(/../lib ${programs})
look_in(/../../lib ${plugins})

file(MAKE_DIRECTORY ${tree}/lib ${tree}/share/licenses)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} file)
  file(COPY_FILE ${file} ${tree}/lib/${name})
  look_in("" ${tree}/lib/${name})
  list(APPEND systemFiles ${file})
endforeach()

# dpkg may know a file of /usr/lib as one of /lib.
list(TRANSFORM systemFiles REPLACE "^/usr/" "*/")
execute_process(COMMAND dpkg-query --search ${systemFiles}
  OUTPUT_VARIABLE owners COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE ":[^\n]*\n" ";" packages "${owners}")
list(REMOVE_ITEM packages "")
foreach(package IN LISTS packages)
  file(COPY_FILE /usr/share/doc/${package}/copyright ${tree}/share/licenses/${package})
endforeach()
# Those files refer to these for the full texts.
file(COPY /usr/share/common-licenses DESTINATION ${tree}/share/licenses)
