#include "replay/compile/iree/hip/Lockstep.h"

#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/hip/AddressSpaces.h"

#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace irscope::iree {
namespace {

enum Memories : uint8_t { Shared = 1, Global = 2 };

/// Sets of Memories.
struct Accesses {
  unsigned reads = 0;
  unsigned writes = 0;

  void add(Accesses other) {
    reads |= other.reads;
    writes |= other.writes;
  }
  bool conflictWith(Accesses later) const {
    return (((reads | writes) & later.writes) | (writes & later.reads)) != 0;
  }
};

/// Those in which another lane may see the target of `operand`.
unsigned memoriesOf(mlir::Value operand) {
  if (isa<mlir::BaseMemRefType>(operand.getType()))
    return isPrivate(rootOf(operand)) ? 0 : isInWorkgroupMemory(operand) ? Shared : Global;
  const std::optional<AddressSpace> space = addressSpaceOf(operand);
  if (!space || space == AddressSpace::Private || space == AddressSpace::Constant)
    return 0;
  return space == AddressSpace::Flat     ? Shared | Global
         : space == AddressSpace::Shared ? Shared
                                         : Global;
}

Accesses accessesWithin(mlir::Operation *root) {
  Accesses accesses;
  root->walk([&](mlir::Operation *op) {
    if (isa<scf::ForOp, LLVM::AssumeOp>(op) || nameOf(op) == bufferResourceOp ||
        mlir::isMemoryEffectFree(op))
      return;
    const bool onlyReads = isa<LLVM::MaskedLoadOp, LLVM::masked_gather>(op) ||
                           mlir::hasSingleEffect<mlir::MemoryEffects::Read>(op);
    for (const mlir::Value operand : op->getOperands())
      (onlyReads ? accesses.reads : accesses.writes) |= memoriesOf(operand);
  });
  return accesses;
}

class Lockstep {
public:
  Lockstep(mlir::Operation *kernel, const Uniformity &uniformity)
      : uniformity_(uniformity), all_(accessesWithin(kernel)) {}

  /// `earlier` are the accesses that may be under way as the region starts.
  void visit(mlir::Region &region, Accesses earlier) {
    for (mlir::Block &block : region)
      if (!parts(&block))
        visit(block, block.isEntryBlock() ? earlier : all_);
  }

private:
  bool parts(mlir::Block *block) const {
    return uniformity_.reaching(&block->back()) == Scope::Thread;
  }

  void visit(mlir::Block &block, Accesses pending) {
    for (mlir::Operation &op : block) {
      if (isa<gpu::BarrierOp>(op) || nameOf(&op) == subgroupBarrierOp) {
        pending = {};
        continue;
      }
      // Code in which the lanes part counts as one access.
      const bool leadsApart =
          llvm::any_of(op.getSuccessors(), [&](mlir::Block *next) { return parts(next); });
      const Accesses own = leadsApart ? all_ : accessesWithin(&op);
      if (pending.conflictWith(own)) {
        Emitter emit(&op);
        makeStandIn(emit, subgroupBarrierOp, {});
        pending = {};
      }
      pending.add(own);
      if (isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op))
        for (mlir::Region &region : op.getRegions())
          visit(region, isa<scf::IfOp>(op) ? Accesses() : own);
    }
  }

  const Uniformity &uniformity_;
  Accesses all_;
};

} // namespace

void keepLockstep(mlir::Operation *kernel, const Uniformity &uniformity) {
  Lockstep(kernel, uniformity).visit(kernel->getRegion(0), {});
}

} // namespace irscope::iree
