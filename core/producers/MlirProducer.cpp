#include "core/producers/Producer.h"

namespace irscope {
namespace {

/// As -debug prints them.
bool isDumpOfPattern(std::string_view /*lead*/, std::string_view rest) {
  return rest.starts_with("IR Dump After Pattern Application");
}

} // namespace

Producer mlirProducer() {
  return {.name = "MLIR",
          .recipes = {{"mlir-opt, or any tool on MLIR's pass manager",
                       "mlir-opt in.mlir <your passes> \\\n"
                       "    --mlir-print-ir-after-all --mlir-disable-threading 2> passes.log"}},
          .isNoHeader = isDumpOfPattern,
          .wrappers = {{"inline", WrapperKind::EditsBetweenRounds},
                       {"Inliner", WrapperKind::EditsBetweenRounds},
                       {"composite-fixed-point-pass"},
                       {"sparsification-and-bufferization"},
                       {"test-dynamic-pipeline"}}};
}

} // namespace irscope
