irscope_tests(emulator_tests irscope_run_test_support)

# The others take the widest vectors that the machine has.
if(NOT IRSCOPE_SANITIZE)
  foreach(vectors portable avx2)
    add_test(NAME Vectors.${vectors} COMMAND emulator_tests)
    set_tests_properties(Vectors.${vectors} PROPERTIES
      ENVIRONMENT "IRSCOPE_VECTORS=${vectors};RC_PARAMS=seed=1")
  endforeach()
endif()
