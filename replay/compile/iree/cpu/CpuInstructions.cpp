#include "replay/compile/iree/cpu/CpuInstructions.h"

#include "replay/compile/Emitter.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/syntax/Rule.h"

#include <llvm/ADT/StringExtras.h>

namespace irscope::iree {
namespace {

constexpr int32_t avxLanes = 8;

/// MLIR's transpositions for AVX2 use this one instruction. Each bit of its last operand picks the
/// second source for one lane.
void replaceBlend(LLVM::InlineAsmOp op) {
  const mlir::Type vector =
      mlir::VectorType::get(avxLanes, mlir::Float32Type::get(op.getContext()));
  llvm::StringRef text = op.getAsmString();
  uint8_t picks = 0;
  if (op.getAsmDialect() != LLVM::AsmDialect::AD_Intel ||
      !text.consume_front("vblendps $0, $1, $2, ") || text.getAsInteger(0, picks) ||
      !llvm::equal(op->getOperandTypes(), std::array{vector, vector}) ||
      !llvm::equal(op->getResultTypes(), std::array{vector}))
    return;
  llvm::SmallVector<int32_t> lanes;
  for (const int32_t lane : llvm::seq(avxLanes))
    lanes.push_back(((picks >> lane) & 1) != 0 ? avxLanes + lane : lane);
  Emitter emit(op);
  replace(
      op,
      LLVM::ShuffleVectorOp::create(emit, op.getOperand(0), op.getOperand(1), lanes).getResult());
}

bool isScalable(mlir::Type type) {
  const auto vector = dyn_cast<mlir::VectorType>(type);
  return vector && vector.isScalable();
}

/// What ties `op` to a CPU; else empty.
std::string whyNotPortable(mlir::Operation *op) {
  if (auto assembly = dyn_cast<LLVM::InlineAsmOp>(op))
    return fmt::format("irscope does not know the instruction `{}`",
                       assembly.getAsmString().ltrim().take_while(llvm::isAlnum).str());
  if (auto call = dyn_cast<LLVM::CallIntrinsicOp>(op);
      call &&
      syntax::isAmongNames(call.getIntrin(), "llvm.x86.* llvm.aarch64.* llvm.arm.* llvm.riscv.*"))
    return fmt::format("irscope does not know the instruction `{}`", call.getIntrin().str());
  if (syntax::isAmongNames(nameOf(op), "x86* amx.* arm_*"))
    return "it is an instruction of one kind of CPU";
  if (syntax::isAmongNames(nameOf(op), "*.vscale") ||
      llvm::any_of(op->getResultTypes(), isScalable))
    return "PTX has no scalable vectors";
  return {};
}

} // namespace

Result<void> replaceCpuInstructions(mlir::Operation *root) {
  for (const LLVM::InlineAsmOp op : findAll<LLVM::InlineAsmOp>(root))
    replaceBlend(op);
  for (mlir::Operation *op : findAll<mlir::Operation *>(root))
    if (const std::string reason = whyNotPortable(op); !reason.empty())
      return fail(ErrorKind::Unsupported, "cannot replay `{}`: {}", nameOf(op), reason);
  return {};
}

} // namespace irscope::iree
