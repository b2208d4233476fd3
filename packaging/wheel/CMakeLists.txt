# The project that pip builds. It has scripts/build make the programs, so that a checkout compiles
# them once for its tests and all its packages, and installs the tree as the Python package's folder.
cmake_minimum_required(VERSION 3.25)
project(irscope-wheel LANGUAGES NONE)
file(REAL_PATH ../.. root)

execute_process(COMMAND ${root}/scripts/build programs RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "irscope does not build here. On Debian 12, scripts/setup installs what the "
    "build needs. Elsewhere, install a wheel that scripts/package has made there.")
endif()
install(CODE "execute_process(COMMAND [[${CMAKE_COMMAND}]] --install [[${root}/build]] --strip
  --prefix \"\${CMAKE_INSTALL_PREFIX}\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${root}/python/_irscope_programs.py DESTINATION ${SKBUILD_PLATLIB_DIR})

# A server or a container may have no font at all.
foreach(font Sans Sans-Bold SansMono SansMono-Bold)
  list(APPEND systemFiles /usr/share/fonts/truetype/dejavu/DejaVu${font}.ttf)
endforeach()
install(FILES ${systemFiles} fonts.conf DESTINATION share/fonts)

set(qtPlugins /usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu/qt6/plugins)
foreach(plugin platforms/libqoffscreen platforms/libqxcb
    platforminputcontexts/libcomposeplatforminputcontextplugin)
  cmake_path(GET plugin PARENT_PATH kind)
  install(FILES ${qtPlugins}/${plugin}.so DESTINATION plugins/${kind})
  list(APPEND systemFiles ${qtPlugins}/${plugin}.so)
endforeach()
install(FILES qt.conf DESTINATION bin)

find_program(patchelf patchelf REQUIRED)
install(CODE "set(patchelf [[${patchelf}]])\nset(systemFiles [[${systemFiles}]])")
install(SCRIPT CarryLibraries.cmake)
