irscope_tests(core_tests rapidcheck)
