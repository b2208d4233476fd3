add_executable(make_gpu_kit MakeGpuKit.cpp)
set_target_properties(make_gpu_kit PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_options(make_gpu_kit PRIVATE -O0)
target_link_libraries(make_gpu_kit PRIVATE irscope_run_test_support irscope_driver irscope_parser)
add_dependencies(make_gpu_kit irscope irscope-run irscope-compile)
