set(sweep ${PROJECT_SOURCE_DIR}/scripts/integration-sweep --irscope ${PROJECT_BINARY_DIR}/bin/irscope)
set(programs ${CMAKE_CURRENT_SOURCE_DIR}/integration)
add_test(NAME IntegrationSweep.RightPrograms COMMAND ${sweep} ${programs})
add_test(NAME IntegrationSweep.WrongCheck COMMAND ${sweep} ${programs}/wrong-check.txt)
set_tests_properties(IntegrationSweep.RightPrograms PROPERTIES
  PASS_REGULAR_EXPRESSION "2 tests: [^\n]* 2 right.*checks: [^\n]* 0 unsupported")
set_tests_properties(IntegrationSweep.WrongCheck PROPERTIES
  PASS_REGULAR_EXPRESSION "1 tests: 0 culprit, 1 wrong")

# sweep_sample(NAME SCRIPT CASE...) runs a few cases of a sweep.
function(sweep_sample name script)
  add_test(NAME ${name}.Sample
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/${script} --irscope ${PROJECT_BINARY_DIR}/bin/irscope ${ARGN})
  set_tests_properties(${name}.Sample PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

sweep_sample(SoundSweep sound-sweep csmith-001-O2 csmith-002-O3 sample-mlir-stencil)
sweep_sample(MutationSweep mutation-sweep
  llvm-clamp_add-0 llvm-keep_above-0 mlir-midpoint-1 mlir-center_tiles-0)
sweep_sample(OperationSweep operation-sweep --set tuning
  tuning-mlir-arithmetic-0 tuning-mlir-store-2 tuning-llvm-address-2 tuning-llvm-constant-1)
sweep_sample(TritonSweep triton-sweep scale pipeliner-byte-count-90)
sweep_sample(ReproducerSweep reproducer-sweep --every 16)

if(IRSCOPE_HAVE_CUDA)
  sweep_sample(ZludaSweep zluda-sweep --ptxas ${IRSCOPE_PTXAS} ${CMAKE_CURRENT_SOURCE_DIR}/zluda)
  set_tests_properties(ZludaSweep.Sample PROPERTIES
    PASS_REGULAR_EXPRESSION "is -4.0, not 4.0.*3 tests: 2 right, 1 wrong")
endif()

add_test(NAME ReplayCoverage.Sample
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/replay-coverage --every 12
    host-descriptors-90 cluster-90 matmul-fp8-100 specialized-100)
set_tests_properties(ReplayCoverage.Sample PROPERTIES
  SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION ": unsupported:")
