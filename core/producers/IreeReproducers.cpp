#include "core/producers/IreeReproducers.h"

#include "core/support/Text.h"

namespace irscope {
namespace {

/// The message of a failure is printed with its own quotes unescaped.
void appendMended(std::string &out, std::string_view line) {
  const size_t open = line.find('"');
  const size_t close = line.substr(0, line.rfind(" loc(")).rfind('"');
  const bool isFailure = startsWithAny(trim(line), {"vm.cond_fail ", "vm.fail "});
  for (size_t i = 0; i < line.size(); ++i)
    if (isFailure && line[i] == '"' && i > open && i < close && line[i - 1] != '\\')
      out += "\\22";
    else
      out += line[i];
  out += '\n';
}

} // namespace

std::vector<PassLimit> ireePassLimits() {
  return {
      {{"iree-hal-resolve-device-aliases"},
       "the pass reads the target's flags, which the log lacks; add yours, such as "
       "--iree-cuda-target, to the command"},
      {{"iree-codegen-iree-comprehensive-bufferize"},
       "the compiler tells this pass how to allocate and copy, which no option can, so the result "
       "may differ; the reproducer of the wrapper around it does as the compiler does"},
      {{"iree-hal-link-", "iree-llvmcpu-link-", "iree-llvmgpu-link-"},
       "where the module has no name, the linked executable is named after the input file"},
      {{"iree-hal-serialize-"},
       "the binary depends on the target's flags and on source locations, which the log lacks, and "
       "iree-opt may not have the target's translation to LLVM IR loaded"},
      {{"amdgpu-maskedload-to-load", "arith-expand", "arith-unsigned-when-equivalent",
        "convert-shape-to-std", "fold-tensor-subset-ops", "scf-for-loop-canonicalization",
        "stablehlo-", "tosa-attach-target", "tosa-infer-shapes", "tosa-layerwise-constant-fold",
        "tosa-make-broadcastable", "tosa-optional-decompositions", "tosa-to-linalg-named",
        "tosa-to-mlprogram", "tosa-to-scf", "tosa-validate", "vhlo-"},
       "iree-opt 3.14 has no name for this pass; run the pipeline or the wrapper that holds it"}};
}

void mendIreeReproducer(std::string_view argument, std::string &module) {
  if (argument == "iree-dispatch-creation-clone-producers-into-dispatch-regions")
    module.insert(0, "!loads_flow = !flow.channel\n");
  if (module.find("vm.module") == std::string::npos)
    return;
  std::string mended;
  for (const std::string_view line : splitLines(module))
    appendMended(mended, line);
  module = std::move(mended);
}

} // namespace irscope
