file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  add_test(NAME Manual.${name}
    COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/check_manual.py ${PROJECT_BINARY_DIR} ${page})
  set_tests_properties(Manual.${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
