#include "replay/compile/iree/Tensors.h"

#include "replay/compile/iree/ForallLoops.h"
#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/Parsing.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/Uniformity.h"
#include "replay/compile/iree/Workgroup.h"
#include "replay/compile/lowering/Lowering.h"

#include <llvm/ADT/TypeSwitch.h>

namespace irscope::iree {
namespace {

/// Holds on to a buffer that threads exchange at a barrier, while it is bufferized.
constexpr std::string_view exchangedOp = "iree.exchanged";

/// The outermost forall around `op` that is mapped within a workgroup; else null.
mlir::Operation *outermostLoopOverThreads(mlir::Operation *op) {
  mlir::Operation *found = nullptr;
  for (op = op->getParentOp(); op; op = op->getParentOp()) {
    if (mappingOf(op) != Mapping::None && mappingOf(op) != Mapping::Workgroups)
      found = op;
  }
  return found;
}

/// The operand of which `op` gives a view; null for other operations.
mlir::OpOperand *viewedBy(mlir::Operation *op) {
  return llvm::TypeSwitch<mlir::Operation *, mlir::OpOperand *>(op)
      .Case<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(
          [](auto view) { return &view.getSrcMutable(); })
      .Case<tensor::ExtractSliceOp, tensor::CastOp>(
          [](auto view) { return &view.getSourceMutable(); })
      .Default(nullptr);
}

/// Threads fill one tensor together between two barriers, which is beyond the meaning of tensors:
/// bufferization would give each a copy. So each gets its own tensor of the same buffer.
class Exchanges {
public:
  void prepare(mlir::Operation *barrier) {
    for (mlir::OpOperand &operand : barrier->getOpOperands()) {
      const auto type = llvm::dyn_cast<mlir::RankedTensorType>(operand.get().getType());
      if (!type)
        continue;
      Emitter emit(barrier);
      if (const mlir::Value own = ownTensor(emit, operand.get(), barrier))
        operand.set(own);
      const llvm::SmallVector<int64_t> strides(type.getRank(), mlir::ShapedType::kDynamic);
      const auto layout =
          mlir::StridedLayoutAttr::get(type.getContext(), mlir::ShapedType::kDynamic, strides);
      makeStandIn(emit, exchangedOp,
                  bufferization::ToBufferOp::create(
                      emit, mlir::MemRefType::get(type.getShape(), type.getElementType(), layout),
                      operand.get(), /*read_only=*/true)
                      .getResult());
    }
  }

  /// After bufferization.
  static Result<void> check(func::FuncOp dispatch) {
    for (mlir::Operation *op : findStandIns(dispatch, exchangedOp)) {
      const mlir::Value root = rootOf(op->getOperand(0));
      op->erase();
      if (!root.getDefiningOp() || isUnknown(root) ||
          outermostLoopOverThreads(root.getDefiningOp()))
        return fail(ErrorKind::Unsupported,
                    "cannot replay `iree_gpu.barrier_region` or `iree_gpu.value_barrier`: the "
                    "tensor that the threads share does not bufferize in place; try a stage after "
                    "bufferization");
    }
    return {};
  }

private:
  /// Null unless `tensor` is a view of a new tensor of a static shape.
  mlir::Value ownTensor(Emitter &emit, mlir::Value tensor, mlir::Operation *barrier) {
    mlir::Operation *source = tensor.getDefiningOp();
    if (source && viewedBy(source)) {
      const mlir::Value viewed = ownTensor(emit, viewedBy(source)->get(), barrier);
      if (!viewed)
        return {};
      mlir::Operation *view = emit.clone(*source);
      viewedBy(view)->set(viewed);
      return view->getResult(0);
    }
    if (!source || source->getNumOperands() != 0 ||
        !isa<bufferization::AllocTensorOp, tensor::EmptyOp>(source))
      return {};
    mlir::Operation *loop = outermostLoopOverThreads(barrier);
    mlir::Value &buffer = buffers_[{source, loop}];
    if (!buffer) {
      const auto type = llvm::cast<mlir::ShapedType>(tensor.getType());
      Emitter outside(loop);
      buffer = memref::AllocOp::create(
          outside, mlir::MemRefType::get(type.getShape(), type.getElementType()));
    }
    return bufferization::ToTensorOp::create(emit, tensor.getType(), buffer, /*restrict=*/true,
                                             /*writable=*/true);
  }

  llvm::DenseMap<std::pair<mlir::Operation *, mlir::Operation *>, mlir::Value> buffers_;
};

} // namespace

bool usesTensors(mlir::Operation *op) {
  return contains(op, [](mlir::Operation *inner) {
    return llvm::any_of(inner->getOperandTypes(), llvm::IsaPred<mlir::TensorType>);
  });
}

Result<void> bufferizeDispatch(MlirSession &session, func::FuncOp dispatch, Caveats &caveats) {
  const bool hasThreadIds = contains<gpu::ThreadIdOp, gpu::SubgroupIdOp>(dispatch);
  Exchanges exchanges;
  for (mlir::Operation *barrier : findStandIns(dispatch, barrierOp)) {
    if (outermostLoopOverThreads(barrier))
      exchanges.prepare(barrier);
    else if (hasThreadIds)
      return fail(ErrorKind::Unsupported,
                  "cannot replay `iree_gpu.value_barrier` on tensors in code that uses thread ids");
  }
  lowerBarriers(dispatch, caveats);
  for (bufferization::AllocTensorOp allocation : findAll<bufferization::AllocTensorOp>(dispatch))
    allocation.removeMemorySpaceAttr();

  const auto module = llvm::cast<mlir::ModuleOp>(dispatch->getParentOp());
  TRY(bufferizeTensors(session, module));
  // A result that is in place already is then a copy of a view to itself.
  eraseHints(dispatch);
  TRY(session.run(module, "cse"));
  eraseHints(dispatch);
  TRY(Exchanges::check(dispatch));
  for (mlir::Operation *allocation : findAll<memref::AllocOp>(dispatch)) {
    if (!hasThreadIds && !outermostLoopOverThreads(allocation))
      markAsScratch(allocation);
  }
  return {};
}

void lowerBarriers(func::FuncOp dispatch, Caveats &caveats) {
  for (mlir::Operation *barrier : findStandIns(dispatch, barrierOp)) {
    Emitter emit(barrier);
    if (outermostLoopOverThreads(barrier) || contains<gpu::ThreadIdOp>(dispatch))
      gpu::BarrierOp::create(emit);
    else
      addCaveat(caveats, ownBarriersCaveat());
    replace(barrier, barrier->getOperands());
  }
}

} // namespace irscope::iree
