# A sample of scripts/verdict-sweep. On so few runs the share of unknown verdicts is higher.
set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)
add_test(NAME VerdictSweep.Sample COMMAND ${PROJECT_SOURCE_DIR}/scripts/verdict-sweep
  --irscope ${PROJECT_BINARY_DIR}/bin/irscope --max-unknown 3
  ${programs}/transactions.cc ${programs}/inventory ${programs}/filters.mlir)
