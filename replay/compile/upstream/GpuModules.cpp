#include "replay/compile/upstream/GpuModules.h"

#include "replay/compile/nvptx/DeviceCode.h"
#include "replay/compile/nvptx/Nvptx.h"
#include "replay/compile/upstream/Translation.h"
#include "replay/run/ptx/PtxInterface.h"

#include <llvm/IR/Module.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/Dialect/GPU/IR/GPUDialect.h>

namespace irscope {
namespace {

namespace gpu = mlir::gpu;
using mlir::Operation;
using mlir::Value;

std::string nameOf(Operation *symbol) {
  return mlir::SymbolTable::getSymbolName(symbol).str();
}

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

bool isNvidia(mlir::Attribute target) {
  return target.getDialect().getNamespace() == "nvvm";
}

llvm::SmallVector<mlir::Attribute> targetsOf(Operation *gpuModule) {
  if (auto binary = mlir::dyn_cast<gpu::BinaryOp>(gpuModule))
    return llvm::map_to_vector(binary.getObjects().getAsRange<gpu::ObjectAttr>(),
                               [](gpu::ObjectAttr object) { return object.getTarget(); });
  const mlir::ArrayAttr targets = mlir::cast<gpu::GPUModuleOp>(gpuModule).getTargetsAttr();
  return llvm::to_vector(targets ? targets.getValue() : llvm::ArrayRef<mlir::Attribute>());
}

Result<std::string> embeddedPtx(gpu::BinaryOp binary) {
  std::string_view held;
  for (const gpu::ObjectAttr object : binary.getObjects().getAsRange<gpu::ObjectAttr>()) {
    if (!isNvidia(object.getTarget()))
      continue;
    if (object.getFormat() == gpu::CompilationTarget::Assembly)
      return object.getObject().getValue().rtrim('\0').str();
    held = object.getFormat() == gpu::CompilationTarget::Offload ? "LLVM bitcode"
                                                                 : "a cubin or fatbin";
  }
  return fail(ErrorKind::Unsupported,
              "`gpu.binary` @{} holds {} rather than PTX: replay an earlier stage, or compile with "
              "gpu-module-to-binary{{format=isa}} (cubin-format=isa in gpu-lower-to-nvvm-pipeline)",
              nameOf(binary), held);
}

Result<std::string> lowerToPtx(MlirSession &session, gpu::GPUModuleOp gpuModule,
                               std::string_view architecture) {
  // The conversion rejects some of the LLVM dialect, so it runs only where it has work to do.
  const mlir::WalkResult search = gpuModule.getBody()->walk([](Operation *op) {
    const llvm::StringRef dialect = op->getName().getDialectNamespace();
    return dialect == "llvm" || dialect == "nvvm" || dialect == "builtin"
               ? mlir::WalkResult::advance()
               : mlir::WalkResult::interrupt();
  });
  if (search.wasInterrupted())
    TRY(session.run(gpuModule, "convert-gpu-to-nvvm"));
  // That leaves the math that libdevice lacks, and NVVM operations that become inline PTX.
  TRY(session.run(gpuModule, "convert-to-llvm"));
  llvm::LLVMContext context;
  const auto translated = TRY(translateToLlvm(session, gpuModule, context));
  return compileDeviceCode(*translated, architecture);
}

/// A kernel lowered with bare pointers takes one parameter for a memref, not its descriptor.
void passBarePointers(gpu::LaunchFuncOp launch) {
  mlir::OpBuilder builder(launch);
  const auto create = [&](llvm::StringRef name, Value operand, mlir::Type type) {
    return builder.create(launch.getLoc(), builder.getStringAttr(name), operand, type)
        ->getResult(0);
  };
  for (mlir::OpOperand &operand : launch.getKernelOperandsMutable())
    if (mlir::isa<mlir::MemRefType>(operand.get().getType()))
      operand.set(
          create("memref.extract_aligned_pointer_as_index", operand.get(), builder.getIndexType()));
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
  mlir::OpBuilder builder(gpuModule);
  const mlir::StringAttr name = mlir::SymbolTable::getSymbolName(gpuModule);
  const mlir::Attribute object =
      gpu::ObjectAttr::get(mlir::parseAttribute("#nvvm.target", builder.getContext()),
                           gpu::CompilationTarget::Assembly, name);
  gpu::BinaryOp::create(builder, gpuModule->getLoc(), name.getValue(), nullptr,
                        builder.getArrayAttr(object));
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
  if (const auto segments = op->getAttrOfType<mlir::DenseI32ArrayAttr>("operandSegmentSizes")) {
    llvm::SmallVector<int32_t> sizes(segments.asArrayRef());
    sizes.front() = 1;
    attributes.set("operandSegmentSizes", builder.getDenseI32ArrayAttr(sizes));
  }

  Operation *streamed =
      builder.create(op.getLoc(), op->getName().getIdentifier(), operands, types, attributes);
  if (!op.getAsyncToken())
    gpu::WaitOp::create(builder, op.getLoc(), mlir::Type(), streamed->getResults().back());
  op->replaceAllUsesWith(streamed->getResults().take_front(op->getNumResults()));
  op->erase();
}

} // namespace

Result<void> prepareGpuModules(mlir::ModuleOp module) {
  const auto launches = launchesByModule(module);
  for (Operation *gpuModule : gpuModulesOf(module)) {
    if (!launches.contains(nameOf(gpuModule))) {
      gpuModule->erase();
      continue;
    }
    const llvm::SmallVector<mlir::Attribute> targets = targetsOf(gpuModule);
    if (!targets.empty() && llvm::none_of(targets, isNvidia))
      return fail(ErrorKind::Unsupported,
                  "`{}` @{} targets {}, and a replay runs NVIDIA's PTX: replay a stage before the "
                  "target is attached, or compile with nvvm-attach-target",
                  gpuModule->getName().getStringRef().str(), nameOf(gpuModule),
                  targets.front().getDialect().getNamespace().str());
    gpuModule->removeAttr("targets");
  }
  return {};
}

Result<void> compileGpuModules(MlirSession &session, mlir::ModuleOp module,
                               std::string_view architecture, Bundle &bundle) {
  session.context().getOrLoadDialect("memref");
  const auto launches = launchesByModule(module);
  for (Operation *gpuModule : gpuModulesOf(module)) {
    auto binary = mlir::dyn_cast<gpu::BinaryOp>(gpuModule);
    KernelModule kernels{
        nameOf(gpuModule),
        TRY(binary ? embeddedPtx(binary)
                   : lowerToPtx(session, mlir::cast<gpu::GPUModuleOp>(gpuModule), architecture))};
    const Result<PtxInterface> interface = readPtxInterface(kernels.ptx);
    if (!interface)
      return fail(ErrorKind::Unsupported, "cannot read the PTX of @{}: {}", kernels.name,
                  interface.error().message);
    if (!architecture.empty() && interface->target != architecture)
      bundle.warnings.push_back(fmt::format("@{} is already PTX for {}, which --arch cannot change",
                                            kernels.name, interface->target));
    for (const gpu::LaunchFuncOp launch : launches.lookup(kernels.name))
      TRY(fitLaunch(launch, *interface));
    replaceByName(gpuModule);
    bundle.architecture = std::max(bundle.architecture, interface->architecture);
    bundle.modules.push_back(std::move(kernels));
  }
  if (bundle.modules.empty())
    bundle.architecture =
        architectureNumber(architecture.empty() ? baseArchitecture : architecture);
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
