add_executable(emulator_speed EmulatorSpeed.cpp)
set_target_properties(emulator_speed PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(emulator_speed PRIVATE irscope_run_test_support)
