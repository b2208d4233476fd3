# CPack reads this once for each generator. The archive holds irscope-run alone.
if(CPACK_GENERATOR STREQUAL TGZ)
  list(TRANSFORM CPACK_INSTALL_CMAKE_PROJECTS REPLACE "^ALL$" runner)
  set(CPACK_PACKAGE_FILE_NAME irscope-run-${CPACK_PACKAGE_VERSION}-${CPACK_SYSTEM_NAME})
endif()
