irscope_tests(record_tests irscope_actions Qt6::Core nlohmann_json::nlohmann_json SQLiteCpp)
target_sources(record_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/app/Running.cpp)
add_dependencies(record_tests irscope irscope-compile irscope-run)
