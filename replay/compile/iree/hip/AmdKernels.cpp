#include "replay/compile/iree/hip/AmdKernels.h"

#include "replay/compile/iree/Uniformity.h"
#include "replay/compile/iree/hip/AddressSpaces.h"
#include "replay/compile/iree/hip/BufferAccesses.h"
#include "replay/compile/iree/hip/DeviceLibraries.h"
#include "replay/compile/iree/hip/SubgroupOperations.h"

namespace irscope::iree {
namespace {

/// Gives fences and atomics the narrowest of PTX's scopes that covers their own.
void portScope(auto op) {
  const llvm::StringRef scope = op.getSyncscope().value_or("");
  if (scope.starts_with("workgroup") || scope.starts_with("wavefront"))
    op.setSyncscope("block");
  else if (scope.starts_with("agent"))
    op.setSyncscope("device");
  else
    op.removeSyncscopeAttr();
  // They say which memories may be left unordered.
  op->setDiscardableAttrs(llvm::ArrayRef<mlir::NamedAttribute>());
}

template <typename... Ops> void portScopes(mlir::ModuleOp module) {
  (module.walk([](Ops op) { portScope(op); }), ...);
}

} // namespace

Result<void> portAmdLaunch(gpu::LaunchOp launch, Dim3 block, const Declarations &declarations) {
  TRY(lowerSubgroups(launch, block, declarations));
  return guardBufferAccesses(launch);
}

Result<int64_t> portAmdFunction(LLVM::LLVMFuncOp function, const Declarations &declarations) {
  auto module = cast<mlir::ModuleOp>(function->getParentOp());
  TRY(replaceLibraryCalls(module));
  for (LLVM::LLVMFuncOp callee : module.getOps<LLVM::LLVMFuncOp>())
    if (callee != function && (callee.isExternal() ? !callee.symbolKnownUseEmpty(module)
                                                   : contains(callee, knowsThreads)))
      return fail(
          ErrorKind::Unsupported,
          "cannot replay the call of @{}: the stage lacks its code, as of a microkernel, or "
          "that depends on the thread",
          callee.getName().str());
  portScopes<LLVM::FenceOp, LLVM::LoadOp, LLVM::StoreOp, LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(
      module);
  TRY(lowerSubgroups(function, declarations.workgroupSize.value_or(Dim3{1, 1, 1}), declarations));
  TRY(portAddressSpaces(module));
  return makeSharedMemoryDynamic(module, declarations.sharedBytes.value_or(0));
}

} // namespace irscope::iree
