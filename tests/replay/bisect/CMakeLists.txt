irscope_tests(bisect_tests irscope_bisect irscope_parser nlohmann_json::nlohmann_json)
add_dependencies(bisect_tests irscope irscope-compile irscope-run)
