# Every build compiles a fuzzer, so that it is linted; only the sanitizer build links it. Further
# arguments are its libraries.
function(irscope_fuzzer name source)
  add_library(${name}_code OBJECT ${source})
  target_link_libraries(${name}_code PUBLIC irscope_test_support ${ARGN})
  if(IRSCOPE_SANITIZE)
    add_executable(${name})
    target_link_libraries(${name} PRIVATE ${name}_code)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_compile_options(${name}_code PRIVATE -O0)
  endif()
endfunction()

irscope_fuzzer(log_fuzzer LogFuzzer.cpp irscope_parser)
irscope_fuzzer(npy_fuzzer NpyFuzzer.cpp irscope_bundle)
irscope_fuzzer(bundle_fuzzer BundleFuzzer.cpp irscope_bundle)
irscope_fuzzer(ptx_fuzzer PtxFuzzer.cpp irscope_run)

add_executable(replay_seeds ReplaySeeds.cpp)
set_target_properties(replay_seeds PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_options(replay_seeds PRIVATE -O0)
target_link_libraries(replay_seeds PRIVATE irscope_run_test_support)
