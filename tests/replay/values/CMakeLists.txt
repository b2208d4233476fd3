irscope_tests(values_tests irscope_actions irscope_parser nlohmann_json::nlohmann_json)
add_dependencies(values_tests irscope irscope-compile irscope-run)
