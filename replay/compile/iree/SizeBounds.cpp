// Interval arithmetic whose bounds are values of the host.

#include "replay/compile/iree/SizeBounds.h"

#include "replay/compile/Emitter.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/IRMapping.h>

namespace irscope::iree {
namespace {

using mlir::Value;

/// Both ends belong to it. They are null where nothing is known.
struct Interval {
  Value least;
  Value most;

  explicit operator bool() const { return least != nullptr; }
  bool isExact() const { return least && least == most; }
};

class Bounder {
public:
  explicit Bounder(gpu::LaunchOp launch) : launch_(launch), host_(launch) {}

  Interval of(Value value) {
    if (!launch_.getBody().isAncestor(value.getParentRegion()))
      return {value, value};
    if (const auto known = known_.find(value); known != known_.end())
      return known->second;
    const Interval interval = value.getDefiningOp() ? ofResult(value) : ofLoopVariable(value);
    return known_[value] = interval;
  }

private:
  Interval ofLoopVariable(Value variable) {
    auto loop = dyn_cast<mlir::LoopLikeOpInterface>(variable.getParentBlock()->getParentOp());
    const auto variables = loop ? loop.getLoopInductionVars() : std::nullopt;
    if (!variables || !llvm::is_contained(*variables, variable) || !variable.getType().isIndex())
      return {};
    const size_t number = llvm::find(*variables, variable) - variables->begin();
    const Interval lower = ofBound((*loop.getLoopLowerBounds())[number]);
    const Interval upper = ofBound((*loop.getLoopUpperBounds())[number]);
    return lower && upper ? Interval{lower.least, before(upper.most)} : Interval();
  }

  Interval ofBound(mlir::OpFoldResult bound) {
    const auto value = dyn_cast<Value>(bound);
    return value ? of(value) : exactly(*mlir::getConstantIntValue(bound));
  }

  Interval ofResult(Value result) {
    mlir::Operation *op = result.getDefiningOp();
    if (auto id = dyn_cast<gpu::BlockIdOp>(op))
      return {host_.index(0), before(gridSize(id.getDimension()))};
    if (auto count = dyn_cast<gpu::GridDimOp>(op))
      return of(gridSize(count.getDimension()));
    if (!mlir::isMemoryEffectFree(op) || op->getNumRegions() != 0 || isInDialect(op, "gpu"))
      return {};
    if (auto dim = dyn_cast<memref::DimOp>(op))
      if (const Value size = Emitter(op).fold<memref::DimOp>(dim.getSource(), dim.getIndex());
          !size.getDefiningOp<memref::DimOp>() ||
          size.getDefiningOp()->getOperand(0) != dim.getSource())
        return of(size);

    const auto operands = llvm::map_to_vector(op->getOperands(), [&](Value v) { return of(v); });
    if (llvm::all_of(operands, std::mem_fn(&Interval::isExact)) && mlir::isSpeculatable(op)) {
      mlir::IRMapping onHost;
      onHost.map(op->getOperands(), llvm::map_range(operands, std::mem_fn(&Interval::least)));
      host_.clone(*op, onHost);
      return of(onHost.lookup(result));
    }
    return result.getType().isIndex() ? ofIndexOperation(op, operands) : Interval();
  }

  Interval ofIndexOperation(mlir::Operation *op, llvm::ArrayRef<Interval> in) {
    return llvm::TypeSwitch<mlir::Operation *, Interval>(op)
        .Case(
            [&](affine::AffineApplyOp apply) { return ofMap<arith::MinSIOp>(apply.getMap(), in); })
        .Case([&](affine::AffineMinOp least) { return ofMap<arith::MinSIOp>(least.getMap(), in); })
        .Case([&](affine::AffineMaxOp most) { return ofMap<arith::MaxSIOp>(most.getMap(), in); })
        .Case<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::MinSIOp, arith::MaxSIOp>(
            [&]<typename Op>(Op) { return atCorners<Op>(in[0], in[1]); })
        .Case<arith::DivSIOp, arith::FloorDivSIOp, arith::CeilDivSIOp>(
            [&]<typename Op>(Op) { return divide<Op>(in[0], in[1]); })
        .Case([&](arith::DivUIOp) { return divide<arith::DivSIOp>(in[0], in[1]); })
        .Case([&](arith::RemUIOp) { return remainder(in[1]); })
        .Case([&](arith::RemSIOp) {
          return atCorners<arith::SubIOp>(remainder(in[1]), remainder(in[1]));
        })
        .Case([&](arith::SelectOp) { return unite(in[1], in[2]); })
        .Default(Interval());
  }

  template <typename Combine> Interval ofMap(mlir::AffineMap map, llvm::ArrayRef<Interval> in) {
    Interval combined = ofExpression(map.getResult(0), map.getNumDims(), in);
    for (const mlir::AffineExpr next : map.getResults().drop_front())
      combined = atCorners<Combine>(combined, ofExpression(next, map.getNumDims(), in));
    return combined;
  }

  Interval ofExpression(mlir::AffineExpr expression, unsigned dims, llvm::ArrayRef<Interval> in) {
    if (const auto constant = dyn_cast<mlir::AffineConstantExpr>(expression))
      return exactly(constant.getValue());
    if (const auto dim = dyn_cast<mlir::AffineDimExpr>(expression))
      return in[dim.getPosition()];
    if (const auto symbol = dyn_cast<mlir::AffineSymbolExpr>(expression))
      return in[dims + symbol.getPosition()];
    const auto binary = cast<mlir::AffineBinaryOpExpr>(expression);
    const Interval left = ofExpression(binary.getLHS(), dims, in);
    const Interval right = ofExpression(binary.getRHS(), dims, in);
    switch (binary.getKind()) {
    case mlir::AffineExprKind::Add:
      return atCorners<arith::AddIOp>(left, right);
    case mlir::AffineExprKind::Mul:
      return atCorners<arith::MulIOp>(left, right);
    case mlir::AffineExprKind::FloorDiv:
      return divide<arith::FloorDivSIOp>(left, right);
    case mlir::AffineExprKind::CeilDiv:
      return divide<arith::CeilDivSIOp>(left, right);
    default:
      return remainder(right);
    }
  }

  /// For an operation that is monotonic in each operand.
  template <typename Op> Interval atCorners(Interval left, Interval right) {
    if (!left || !right)
      return {};
    const auto at = [&](Value a, Value b) { return of(host_.fold<Op>(a, b)); };
    if (left.isExact() && right.isExact())
      return at(left.least, right.least);
    const Interval low = unite(at(left.least, right.least), at(left.least, right.most));
    return unite(low, unite(at(left.most, right.least), at(left.most, right.most)));
  }

  /// Sizes are divided by positive numbers. A count of 0 belongs to a loop that does not run.
  template <typename Op> Interval divide(Interval dividend, Interval divisor) {
    return atCorners<Op>(dividend, atCorners<arith::MaxSIOp>(divisor, exactly(1)));
  }

  Interval remainder(Interval divisor) {
    return divisor ? Interval{host_.index(0), before(divisor.most)} : Interval();
  }

  Interval unite(Interval a, Interval b) {
    if (!a || !b)
      return {};
    return {host_.fold<arith::MinSIOp>(a.least, b.least),
            host_.fold<arith::MaxSIOp>(a.most, b.most)};
  }

  Interval exactly(int64_t number) { return of(host_.index(number)); }

  Value before(Value number) { return host_.fold<arith::SubIOp>(number, host_.index(1)); }

  Value gridSize(gpu::Dimension axis) {
    const gpu::KernelDim3 grid = launch_.getGridSizeOperandValues();
    return axis == gpu::Dimension::x ? grid.x : axis == gpu::Dimension::y ? grid.y : grid.z;
  }

  gpu::LaunchOp launch_;
  Emitter host_;
  llvm::DenseMap<Value, Interval> known_;
};

} // namespace

Value boundOnHost(Value size, gpu::LaunchOp launch) {
  return Bounder(launch).of(size).most;
}

} // namespace irscope::iree
