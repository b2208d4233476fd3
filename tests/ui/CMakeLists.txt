find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
irscope_tests(ui_tests irscope_ui Qt6::Test)
