# The package as the wheel lays it out, made of links to the sources and the built programs.
set(site ${PROJECT_BINARY_DIR}/python)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python
  ${PROJECT_SOURCE_DIR}/python/*.py)
file(MAKE_DIRECTORY ${site}/irscope)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/${module} ${site}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/bin ${site}/irscope/bin SYMBOLIC)

add_test(NAME Python.Trace COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_trace.py)
add_test(NAME Python.Block COMMAND sh -c [[test -x "$0" || exit 77; exec "$0" -B "$1"]]
  ${PROJECT_BINARY_DIR}/producers/torch/bin/python ${CMAKE_CURRENT_SOURCE_DIR}/test_block.py)
set_tests_properties(Python.Trace Python.Block PROPERTIES
  ENVIRONMENT PYTHONPATH=${site} SKIP_RETURN_CODE 77)
