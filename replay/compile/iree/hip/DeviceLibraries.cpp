#include "replay/compile/iree/hip/DeviceLibraries.h"

#include "replay/compile/iree/StandIns.h"

#include <llvm/ADT/StringSwitch.h>

namespace irscope::iree {
namespace {

using mlir::Value;

/// The C function of this name, on the operands of `call`. Null for one that `math` lacks.
Value mathOperation(Emitter &emit, llvm::StringRef function, mlir::Operation *call) {
  const std::string operation = llvm::StringSwitch<std::string>(function)
                                    .Case("fabs", "math.absf")
                                    .Cases({"fmod", "frem"}, "arith.remf")
                                    .Case("fmax", "arith.maxnumf")
                                    .Case("fmin", "arith.minnumf")
                                    .Case("pow", "math.powf")
                                    .Case("pown", "math.fpowi")
                                    .Case("rint", "math.roundeven")
                                    .Default("math." + function.str());
  if (!mlir::RegisteredOperationName::lookup(operation, emit.getContext()) ||
      !isa<mlir::FloatType>(mlir::getElementTypeOrSelf(call->getResult(0))))
    return {};
  return makeStandIn(emit, operation, call->getOperands(), call->getResultTypes())->getResult(0);
}

/// `name` is as in `group_id`. Null for another, or for an axis that is not fixed.
Value gridQuery(Emitter &emit, llvm::StringRef name, LLVM::CallOp call) {
  const int64_t axis =
      call.getNumOperands() == 1 ? constantOf(call.getOperand(0)).value_or(-1) : -1;
  if (axis < 0 || axis > 2)
    return {};
  const Value index = name == "num_groups"   ? emit.gpuQuery<gpu::GridDimOp>(axis)
                      : name == "group_id"   ? emit.gpuQuery<gpu::BlockIdOp>(axis)
                      : name == "local_size" ? emit.gpuQuery<gpu::BlockDimOp>(axis)
                      : name == "local_id"   ? emit.gpuQuery<gpu::ThreadIdOp>(axis)
                                             : Value();
  return index ? emit.fold<arith::IndexCastUIOp>(call.getResult().getType(), index) : index;
}

} // namespace

Result<void> replaceLibraryCalls(mlir::ModuleOp module) {
  // AMD's back end expands these itself, and convert-gpu-to-nvvm rejects them.
  module.walk([](mlir::Operation *op) {
    if (!isa<LLVM::CopySignOp, LLVM::CosOp, LLVM::ExpOp, LLVM::Exp2Op, LLVM::FAbsOp, LLVM::FCeilOp,
             LLVM::FFloorOp, LLVM::FMAOp, LLVM::FRemOp, LLVM::LogOp, LLVM::Log10Op, LLVM::Log2Op,
             LLVM::PowOp, LLVM::RoundEvenOp, LLVM::RoundOp, LLVM::SinOp, LLVM::SqrtOp>(op))
      return;
    Emitter emit(op);
    replace(op, mathOperation(emit, op->getName().getStringRef().rsplit('.').second, op));
  });
  for (LLVM::CallOp call : findAll<LLVM::CallOp>(module)) {
    const llvm::StringRef callee = call.getCallee().value_or("");
    if (!callee.starts_with("__ocml_") && !callee.starts_with("__ockl_"))
      continue;
    Emitter emit(call);
    llvm::StringRef name = callee;
    const Value result = call.getNumResults() != 1 ? Value()
                         : name.consume_front("__ocml_")
                             ? mathOperation(emit, name.rsplit('_').first, call)
                         : name.consume_front("__ockl_get_") ? gridQuery(emit, name, call)
                                                             : Value();
    if (!result)
      return fail(ErrorKind::Unsupported,
                  "cannot replay the call of @{}, from ROCm's device libraries", callee.str());
    replace(call, result);
  }
  return {};
}

} // namespace irscope::iree
