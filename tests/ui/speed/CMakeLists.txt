add_executable(window-speed main.cpp)
set_target_properties(window-speed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(window-speed PRIVATE irscope_ui Qt6::Test nlohmann_json::nlohmann_json)
