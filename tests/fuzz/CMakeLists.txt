# Every build compiles the target, so that it is linted; only the sanitizer build links it.
add_library(log_fuzzer_code OBJECT LogFuzzer.cpp)
target_link_libraries(log_fuzzer_code PUBLIC irscope_parser irscope_test_support)
if(IRSCOPE_SANITIZE)
  add_executable(log_fuzzer)
  target_link_libraries(log_fuzzer PRIVATE log_fuzzer_code)
  target_link_options(log_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
