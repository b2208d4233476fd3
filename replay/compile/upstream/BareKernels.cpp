#include "replay/compile/upstream/BareKernels.h"

#include "replay/compile/MlirOperations.h"
#include "replay/compile/lowering/GpuModules.h"
#include "replay/compile/nvptx/BareKernel.h"
#include "replay/compile/nvptx/LlvmEntries.h"
#include "replay/compile/upstream/HostEntries.h"

#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using mlir::Operation;

bool isBinary(Operation *op) {
  return isa<gpu::BinaryOp>(op);
}

Result<std::vector<KernelFacts>> kernelsIn(Operation *binary) {
  return studyKernels(TRY(embeddedPtx(binary)));
}

/// Lowering keeps `known_block_size` and its like, under a prefix.
Result<void> adoptKnownSize(Operation *kernel, const std::string &what, std::optional<Dim3> &size) {
  for (const char *prefix : {"", "gpu."})
    if (const auto known = kernel->getAttrOfType<mlir::DenseI32ArrayAttr>(
            fmt::format("{}known_{}_size", prefix, what));
        known && known.size() == 3) {
      Dim3 sizes{};
      llvm::copy(known.asArrayRef(), sizes.begin());
      TRY(adoptStatedSize(size, sizes, "--" + what));
    }
  return {};
}

} // namespace

std::vector<BareKernel> findKernels(mlir::ModuleOp stage) {
  std::vector<BareKernel> kernels;
  stage.walk([&](Operation *op) {
    if (isKernel(op))
      kernels.push_back({.name = nameOf(op), .op = op});
    else if (isBinary(op))
      for (const KernelFacts &kernel : kernelsIn(op).value_or(std::vector<KernelFacts>()))
        kernels.push_back({.name = kernel.name, .op = op});
  });
  for (BareKernel &kernel : kernels) {
    Operation *module = isBinary(kernel.op) ? kernel.op : kernel.op->getParentOp();
    const bool isUnique = std::ranges::count(kernels, kernel.name, &BareKernel::name) == 1;
    kernel.entry = isUnique ? kernel.name : nameOf(module) + "::" + kernel.name;
  }
  return kernels;
}

Result<Signature> signatureOf(const BareKernel &kernel) {
  if (isBinary(kernel.op)) {
    const std::vector<KernelFacts> facts = TRY(kernelsIn(kernel.op));
    return signatureOf(kernel.entry,
                       std::ranges::find(facts, kernel.name, &KernelFacts::name)->slots);
  }
  Signature signature = TRY(typeOfEntry(kernel.op)).signatureNamed(kernel.entry);
  for (const mlir::BlockArgument argument :
       kernel.op->getRegion(0).getArguments().take_front(signature.arguments.size()))
    if (Parameter &parameter = signature.arguments[argument.getArgNumber()];
        argument.use_empty() && !isArray(parameter))
      markUnused(parameter);
  return signature;
}

Result<Bundle> compileKernel(MlirSession &session, const BareKernel &kernel, CompileOptions options,
                             Folding folding) {
  if (isBinary(kernel.op))
    return bundleKernel(TRY(embeddedPtx(kernel.op)), kernel.name, options);
  // Once lowered, shapes are gone and only the widths of the parameters can be checked.
  if (const Result<EntryType> type = typeOfEntry(kernel.op); !type || !type->lowered)
    TRY(planCall(options.signature, TRY(type)));
  TRY(adoptKnownSize(kernel.op, "grid", options.launch.grid));
  TRY(adoptKnownSize(kernel.op, "block", options.launch.block));

  llvm::LLVMContext context;
  Remarks remarks;
  const auto module =
      TRY(lowerKernel(session, kernel.op, folding, options.instrumentation, context, remarks));
  Bundle bundle = TRY(bundleLlvmKernel(*module->getFunction(kernel.name), options));
  addCaveats(bundle.caveats, remarks.caveats);
  llvm::append_range(bundle.warnings, remarks.warnings);
  return bundle;
}

} // namespace irscope
