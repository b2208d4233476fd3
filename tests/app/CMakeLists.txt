irscope_tests(app_tests nlohmann_json::nlohmann_json)
add_dependencies(app_tests irscope irscope-compile irscope-run)
