file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page README.md CHANGELOG.md ${pages})
  string(REGEX REPLACE "^docs/|\\.md$" "" name ${page})
  add_test(NAME Manual.${name} COMMAND /usr/bin/python3 -B
    ${CMAKE_CURRENT_SOURCE_DIR}/check_manual.py ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/${page})
  set_tests_properties(Manual.${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
