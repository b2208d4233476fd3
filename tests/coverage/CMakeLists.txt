set(sweep ${PROJECT_SOURCE_DIR}/scripts/integration-sweep --irscope ${PROJECT_BINARY_DIR}/bin/irscope)
set(programs ${CMAKE_CURRENT_SOURCE_DIR}/integration)
add_test(NAME IntegrationSweep.RightPrograms COMMAND ${sweep} ${programs})
add_test(NAME IntegrationSweep.WrongCheck COMMAND ${sweep} ${programs}/wrong-check.txt)
set_tests_properties(IntegrationSweep.RightPrograms PROPERTIES
  PASS_REGULAR_EXPRESSION "2 tests: [^\n]* 2 right.*checks: [^\n]* 0 unsupported")
set_tests_properties(IntegrationSweep.WrongCheck PROPERTIES
  PASS_REGULAR_EXPRESSION "1 tests: 0 culprit, 1 wrong")
