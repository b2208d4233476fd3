include(GNUInstallDirs)

# The programs find each other in their common folder, and need no other file.
set(otherPrograms ${programs})
list(REMOVE_ITEM otherPrograms irscope-run)
install(TARGETS ${otherPrograms})
install(TARGETS irscope-run COMPONENT runner)

install(DIRECTORY ../sample_dumps DESTINATION ${CMAKE_INSTALL_DATADIR}/irscope
  PATTERN remake* EXCLUDE PATTERN kit.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES ../CHANGELOG.md ../README.md TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)

install(FILES completion/irscope DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES completion/_irscope DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES completion/irscope.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

if(IRSCOPE_BUILD_WINDOW)
  install(FILES irscope-gui.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
  install(FILES irscope.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
endif()

# The man page takes its commands and options from the program.
set(manPage ${CMAKE_CURRENT_BINARY_DIR}/irscope.1)
install(CODE "
  execute_process(COMMAND [[$<TARGET_FILE:irscope>]] --man-commands
    OUTPUT_VARIABLE commands OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(version ${PROJECT_VERSION})
  configure_file([[${CMAKE_CURRENT_SOURCE_DIR}/irscope.1.in]] [[${manPage}]] @ONLY)")
foreach(program IN LISTS programs)
  install(FILES ${manPage} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 RENAME ${program}.1)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/RunnerArchive.cmake)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The irscope project")
set(CPACK_PACKAGE_DESCRIPTION
  "irscope reads the print-after-all logs of MLIR and LLVM, shows what each pass
changed, and runs any stage on a CUDA GPU or its own emulator to name the pass
that broke the program.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(IRSCOPE_BUILD_WINDOW)
  # Qt loads two of these at run time, and the window runs dot, so dpkg-shlibdeps cannot see them.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-dejavu-core, graphviz, qt6-qpa-plugins")
endif()
if(IRSCOPE_BUILD_COMPILER)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS mlir-16-tools)
endif()
include(CPack)
