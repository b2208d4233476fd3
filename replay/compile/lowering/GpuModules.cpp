#include "replay/compile/lowering/GpuModules.h"

#include "core/support/Text.h"
#include "replay/compile/MlirOperations.h"
#include "replay/compile/UsedPasses.h"
#include "replay/compile/lowering/NvidiaDialects.h"
#include "replay/compile/lowering/Translation.h"
#include "replay/compile/nvptx/DeviceCode.h"
#include "replay/compile/nvptx/KernelModules.h"

#include <llvm/IR/Module.h>
#include <mlir/Dialect/GPU/Transforms/Passes.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

namespace irscope {
namespace {

using mlir::Operation;
using mlir::Value;

std::vector<Operation *> gpuModulesOf(mlir::ModuleOp module) {
  std::vector<Operation *> found;
  for (Operation &op : module)
    if (mlir::isa<gpu::GPUModuleOp, gpu::BinaryOp>(op))
      found.push_back(&op);
  return found;
}

llvm::StringMap<std::vector<gpu::LaunchFuncOp>> launchesByModule(mlir::ModuleOp module) {
  llvm::StringMap<std::vector<gpu::LaunchFuncOp>> launches;
  module.walk(
      [&](gpu::LaunchFuncOp launch) { launches[launch.getKernelModuleName()].push_back(launch); });
  return launches;
}

llvm::SmallVector<mlir::Attribute> targetsOf(Operation *gpuModule) {
  if (auto binary = mlir::dyn_cast<gpu::BinaryOp>(gpuModule))
    return llvm::map_to_vector(binary.getObjects().getAsRange<gpu::ObjectAttr>(),
                               [](gpu::ObjectAttr object) { return object.getTarget(); });
  const mlir::ArrayAttr targets = mlir::cast<gpu::GPUModuleOp>(gpuModule).getTargetsAttr();
  return llvm::to_vector(targets ? targets.getValue() : llvm::ArrayRef<mlir::Attribute>());
}

/// Drops the targets, which a replay chooses itself.
Result<void> requireNvidia(Operation *gpuModule) {
  const llvm::SmallVector<mlir::Attribute> targets = targetsOf(gpuModule);
  if (!targets.empty() && llvm::none_of(targets, isNvidiaTarget))
    return fail(ErrorKind::Unsupported,
                "`{}` @{} targets {}, and a replay runs NVIDIA's PTX: replay a stage before the "
                "target is attached, or compile with nvvm-attach-target",
                gpuModule->getName().getStringRef().str(), nameOf(gpuModule),
                targets.front().getDialect().getNamespace().str());
  if (auto source = dyn_cast<gpu::GPUModuleOp>(gpuModule))
    source.removeTargetsAttr();
  return {};
}

/// convert-gpu-to-nvvm has no lowering of its own for `gpu.subgroup_reduce`.
void expandSubgroupReductions(Operation *gpuModule) {
  constexpr unsigned warpSize = 32;
  const auto found = llvm::to_vector_of<Operation *>(findAll<gpu::SubgroupReduceOp>(gpuModule));
  if (found.empty())
    return;
  for (const char *dialect : {"arith", "index", "vector"})
    gpuModule->getContext()->getOrLoadDialect(dialect);
  mlir::RewritePatternSet patterns(gpuModule->getContext());
  mlir::populateGpuBreakDownSubgroupReducePatterns(patterns);
  mlir::populateGpuLowerSubgroupReduceToShufflePatterns(patterns, warpSize);
  mlir::populateGpuLowerClusteredSubgroupReduceToShufflePatterns(patterns, warpSize);
  // What is left over is reported later.
  (void)mlir::applyOpPatternsGreedily(
      found, std::move(patterns),
      mlir::GreedyRewriteConfig().setStrictness(mlir::GreedyRewriteStrictness::ExistingAndNewOps));
  noteUsedPass("test-gpu-subgroup-reduce-lowering");
}

/// MLIR's own PTX gives `gpu.dynamic_shared_memory` one static byte. Where nothing else is static,
/// the launch's dynamic memory follows that byte, and so the kernel works.
std::string withDynamicSharedMemory(std::string ptx) {
  std::string declarations;
  std::string rest;
  for (const std::string_view line : splitLines(ptx)) {
    std::string_view variable = trim(line);
    takePrefix(variable, ".visible ");
    if (!variable.starts_with(".shared "))
      (rest += line) += '\n';
    else if (llvm::StringRef(variable).contains(" __dynamic_shmem__") && takeSuffix(variable, ";"))
      declarations += fmt::format("\n.extern {}[];", variable);
    else
      return ptx;
  }
  const size_t headerEnd = rest.find('\n', rest.find(".address_size"));
  return declarations.empty() || headerEnd == std::string::npos
             ? std::move(ptx)
             : rest.insert(headerEnd, declarations);
}

Result<std::string> ptxOf(MlirSession &session, Operation *gpuModule, std::string_view architecture,
                          Instrumentation instrumentation) {
  if (mlir::isa<gpu::BinaryOp>(gpuModule))
    return embeddedPtx(gpuModule);
  llvm::LLVMContext context;
  return compileDeviceCode(*TRY(lowerGpuModule(session, gpuModule, instrumentation, context)),
                           architecture, instrumentation);
}

/// A kernel lowered with bare pointers takes one parameter for a memref, not its descriptor.
void passBarePointers(gpu::LaunchFuncOp launch) {
  Emitter emit(launch);
  for (mlir::OpOperand &operand : launch.getKernelOperandsMutable())
    if (mlir::isa<mlir::MemRefType>(operand.get().getType()))
      operand.set(memref::ExtractAlignedPointerAsIndexOp::create(emit, operand.get()));
}

Result<void> fitLaunch(gpu::LaunchFuncOp launch, const PtxInterface &interface) {
  const std::string name = ptxKernelName(launch.getKernelName().getValue());
  const auto kernel = std::ranges::find(interface.kernels, name, &KernelInterface::name);
  if (kernel == interface.kernels.end())
    return fail(ErrorKind::Unsupported, "the PTX of @{} lacks the kernel `{}` that is launched",
                launch.getKernelModuleName().str(), name);
  launch.setKernelAttr(mlir::SymbolRefAttr::get(
      launch.getKernelModuleName(), mlir::FlatSymbolRefAttr::get(launch.getContext(), name)));
  if (kernel->parameterBytes.size() == launch.getNumKernelOperands())
    passBarePointers(launch);
  return {};
}

/// MLIR hands the object's text to `mgpuModuleLoadJIT`, where the runner expects a name.
void replaceByName(Operation *gpuModule) {
  Emitter emit(gpuModule);
  makePtxBinary(emit, nameOf(gpuModule), nameOf(gpuModule));
  gpuModule->erase();
}

/// Makes `op` depend on one token and give one, without changing what waits for what.
void assignStream(gpu::AsyncOpInterface op) {
  mlir::OpBuilder builder(op);
  const mlir::Type tokenType = builder.getType<gpu::AsyncTokenType>();
  const llvm::SmallVector<Value> dependencies = op.getAsyncDependencies();
  // The dependencies are the first operands of every such operation.
  llvm::SmallVector<Value> operands(op->getOperands().drop_front(dependencies.size()));
  operands.insert(
      operands.begin(),
      gpu::WaitOp::create(builder, op.getLoc(), tokenType, dependencies).getAsyncToken());
  llvm::SmallVector<mlir::Type> types(op->getResultTypes());
  if (!op.getAsyncToken())
    types.push_back(tokenType);
  mlir::NamedAttrList attributes(op->getAttrDictionary());
  const llvm::StringRef segmentsName =
      mlir::OpTrait::AttrSizedOperandSegments<void>::getOperandSegmentSizeAttr();
  if (const auto segments = op->getAttrOfType<mlir::DenseI32ArrayAttr>(segmentsName)) {
    llvm::SmallVector<int32_t> sizes(segments.asArrayRef());
    sizes.front() = 1;
    attributes.set(segmentsName, builder.getDenseI32ArrayAttr(sizes));
  }

  Operation *streamed =
      builder.create(op.getLoc(), op->getName().getIdentifier(), operands, types, attributes);
  if (!op.getAsyncToken())
    gpu::WaitOp::create(builder, op.getLoc(), mlir::Type(), streamed->getResults().back());
  op->replaceAllUsesWith(streamed->getResults().take_front(op->getNumResults()));
  op->erase();
}

} // namespace

Result<std::string> embeddedPtx(Operation *binary) {
  TRY(requireNvidia(binary));
  std::string_view held;
  for (const gpu::ObjectAttr object :
       mlir::cast<gpu::BinaryOp>(binary).getObjects().getAsRange<gpu::ObjectAttr>()) {
    if (!isNvidiaTarget(object.getTarget()))
      continue;
    if (object.getFormat() == gpu::CompilationTarget::Assembly)
      return withDynamicSharedMemory(object.getObject().getValue().rtrim('\0').str());
    held = object.getFormat() == gpu::CompilationTarget::Offload ? "LLVM bitcode"
                                                                 : "a cubin or fatbin";
  }
  return fail(ErrorKind::Unsupported,
              "`gpu.binary` @{} holds {} rather than PTX: replay an earlier stage, or compile with "
              "gpu-module-to-binary{{format=isa}} (cubin-format=isa in gpu-lower-to-nvvm-pipeline)",
              nameOf(binary), held);
}

Result<std::unique_ptr<llvm::Module>> lowerGpuModule(MlirSession &session, Operation *gpuModule,
                                                     Instrumentation instrumentation,
                                                     llvm::LLVMContext &context) {
  expandSubgroupReductions(gpuModule);
  // The conversion rejects some of the LLVM dialect, so it runs only where it has work to do.
  const mlir::WalkResult search = gpuModule->getRegion(0).walk([](Operation *op) {
    const llvm::StringRef dialect = op->getName().getDialectNamespace();
    return dialect == "llvm" || dialect == "nvvm" || dialect == "builtin" || dialect == "irscope"
               ? mlir::WalkResult::advance()
               : mlir::WalkResult::interrupt();
  });
  if (search.wasInterrupted())
    TRY(session.run(gpuModule, "convert-gpu-to-nvvm"));
  // That leaves the math that libdevice lacks, and NVVM operations that become inline PTX.
  TRY(session.run(gpuModule, "convert-to-llvm"));
  noteUsedPass("gpu-module-to-binary");
  return translateToLlvm(session, gpuModule, instrumentation, context);
}

Result<void> checkBinaries(mlir::ModuleOp stage) {
  for (const gpu::BinaryOp binary : stage.getOps<gpu::BinaryOp>())
    TRY(embeddedPtx(binary));
  return {};
}

Result<mlir::OwningOpRef<mlir::ModuleOp>> isolateKernelModule(Operation *kernel) {
  kernel->getContext()->loadDialect<gpu::GPUDialect>();
  mlir::OwningOpRef<mlir::ModuleOp> isolated = mlir::ModuleOp::create(kernel->getLoc());
  Operation *container = kernel->getParentOp();
  if (mlir::isa<gpu::GPUModuleOp>(container)) {
    TRY(requireNvidia(container));
    container->moveBefore(isolated->getBody(), isolated->end());
  } else {
    mlir::OpBuilder builder(isolated->getBodyRegion());
    gpu::GPUModuleOp::create(builder, kernel->getLoc(), "kernels")
        .getBodyRegion()
        .takeBody(container->getRegion(0));
  }
  return isolated;
}

Result<void> prepareGpuModules(mlir::ModuleOp module) {
  const auto launches = launchesByModule(module);
  for (Operation *gpuModule : gpuModulesOf(module)) {
    if (launches.contains(nameOf(gpuModule)))
      TRY(requireNvidia(gpuModule));
    else
      gpuModule->erase();
  }
  return {};
}

Result<void> compileGpuModules(MlirSession &session, mlir::ModuleOp module,
                               std::string_view architecture, Bundle &bundle) {
  const auto launches = launchesByModule(module);
  for (Operation *gpuModule : gpuModulesOf(module)) {
    const PtxInterface interface = TRY(addKernelModule(
        bundle,
        {nameOf(gpuModule), TRY(ptxOf(session, gpuModule, architecture, bundle.instrumentation))},
        architecture));
    for (const gpu::LaunchFuncOp launch : launches.lookup(nameOf(gpuModule)))
      TRY(fitLaunch(launch, interface));
    replaceByName(gpuModule);
  }
  return {};
}

void assignStreams(mlir::ModuleOp module) {
  module.walk([](gpu::AsyncOpInterface op) {
    const size_t dependencies = op.getAsyncDependencies().size();
    if (auto alloc = mlir::dyn_cast<gpu::AllocOp>(*op); alloc && alloc.getHostShared())
      return;
    if (mlir::isa<gpu::WaitOp>(*op) || (mlir::isa<gpu::LaunchFuncOp>(*op) && dependencies == 0))
      return;
    if (dependencies != 1 || !op.getAsyncToken())
      assignStream(op);
  });
}

} // namespace irscope
