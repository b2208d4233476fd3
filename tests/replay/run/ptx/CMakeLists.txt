irscope_tests(ptx_tests irscope_run)
