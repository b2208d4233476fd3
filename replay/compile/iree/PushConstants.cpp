#include "replay/compile/iree/PushConstants.h"

#include "replay/compile/iree/StandIns.h"

#include <algorithm>
#include <numeric>

namespace irscope::iree {
namespace {

struct Assumption {
  uint64_t least = 0;
  uint64_t greatest = 0;
  uint64_t divisor = 1;

  uint64_t nearest(uint64_t wanted) const {
    const uint64_t above = llvm::alignTo(std::max(wanted, least), divisor);
    return above <= greatest ? above : std::max(least, llvm::alignDown(greatest, divisor));
  }
};

std::optional<Assumption> assumptionOn(mlir::OpResult result, llvm::StringRef which = "row") {
  const auto row = result.getOwner()->getAttrOfType<mlir::DenseI64ArrayAttr>(which);
  if (!row || nameOf(result.getOwner()) != assumeOp)
    return std::nullopt;
  const auto field = [&](size_t i) {
    return static_cast<uint64_t>(row[(3 * result.getResultNumber()) + i]);
  };
  return Assumption{field(0), field(1), std::max<uint64_t>(field(2), 1)};
}

/// Whether a number that fits passes through `op` unchanged. That holds for the `ori` of a low
/// and a high half, once each half has dropped the other's bits.
bool passesThrough(mlir::Operation *op) {
  return isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtUIOp, arith::ExtSIOp,
             arith::TruncIOp, arith::OrIOp>(op);
}

/// The `x` of `x << 32`; null for any other value.
mlir::Value shiftedHalfOf(mlir::Value value) {
  auto shift = value.getDefiningOp<arith::ShLIOp>();
  return shift && constantOf(shift.getRhs()) == 32 ? shift.getLhs() : mlir::Value();
}

/// Null unless `value` is put together from two halves.
mlir::Value highHalfOf(mlir::Value value) {
  if (auto halves = value.getDefiningOp<arith::OrIOp>())
    return shiftedHalfOf(halves.getRhs());
  mlir::Operation *op = value.getDefiningOp();
  return op && passesThrough(op) ? highHalfOf(op->getOperand(0)) : mlir::Value();
}

} // namespace

std::optional<size_t> constantBehind(mlir::Value value) {
  while (const auto result = llvm::dyn_cast<mlir::OpResult>(value)) {
    mlir::Operation *op = result.getOwner();
    if (nameOf(op) == constantOp)
      return numberOf(op);
    if (nameOf(op) != assumeOp && !passesThrough(op))
      break;
    value = op->getOperand(result.getResultNumber());
  }
  return std::nullopt;
}

void readAssumptions(func::FuncOp function, std::span<Parameter> constants) {
  const auto promise = [&](mlir::Value value, Assumption bounds) {
    const std::optional<size_t> ordinal = constantBehind(value);
    if (!ordinal)
      return;
    Parameter &constant = constants[*ordinal];
    constant.multipleOf = std::lcm(constant.multipleOf, bounds.divisor);
    if (bounds.greatest <= UINT32_MAX) {
      constant.least = std::max(constant.least, bounds.least);
      constant.greatest = std::min(constant.greatest, bounds.greatest);
    }
  };
  for (mlir::Operation *op : findStandIns(function, assumeOp)) {
    for (const mlir::OpResult result : op->getResults()) {
      std::optional<Assumption> bounds = assumptionOn(result, "bounds");
      // One within a branch holds only there.
      if (!bounds || op->getBlock() != &function.getBody().front())
        continue;
      if (const mlir::Value high = highHalfOf(op->getOperand(result.getResultNumber()))) {
        promise(high, {bounds->least >> 32, bounds->greatest >> 32});
        if (bounds->greatest > UINT32_MAX)
          bounds->divisor = std::gcd(bounds->divisor, uint64_t{1} << 32);
      } else if (bounds->least <= UINT32_MAX && bounds->least > 0) {
        bounds->greatest = std::min<uint64_t>(bounds->greatest, UINT32_MAX);
      }
      promise(result, *bounds);
    }
  }
}

std::optional<int32_t> PushConstants::get(size_t ordinal) const {
  const auto found = values_.find(ordinal);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int64_t> PushConstants::evaluate(mlir::Value value) {
  const auto number = llvm::dyn_cast_if_present<mlir::IntegerAttr>(fold(value));
  return number ? number.getValue().trySExtValue() : std::nullopt;
}

mlir::Attribute PushConstants::fold(mlir::Value value) {
  if (const mlir::Attribute known = folded_.lookup(value))
    return known;
  const auto result = llvm::dyn_cast<mlir::OpResult>(value);
  const mlir::Attribute attribute = result ? foldResult(result) : mlir::Attribute();
  folded_[value] = attribute;
  return attribute;
}

mlir::Attribute PushConstants::foldResult(mlir::OpResult result) {
  mlir::Operation *op = result.getOwner();
  if (nameOf(op) == assumeOp)
    return fold(op->getOperand(result.getResultNumber()));
  if (nameOf(op) == constantOp) {
    const auto bits = get(numberOf(op));
    if (!bits)
      return {};
    const int64_t number =
        result.getType().isIndex() ? int64_t{static_cast<uint32_t>(*bits)} : *bits;
    return mlir::IntegerAttr::get(result.getType(), number);
  }
  llvm::SmallVector<mlir::Attribute> operands;
  for (const mlir::Value operand : op->getOperands()) {
    if (!operands.emplace_back(fold(operand)))
      return {};
  }
  llvm::SmallVector<mlir::OpFoldResult> results;
  if (op->getNumRegions() != 0 || mlir::failed(op->fold(operands, results)))
    return {};
  // A fold that gives no results has simplified the operation in place.
  if (results.empty())
    return foldResult(result);
  const mlir::OpFoldResult folded = results[result.getResultNumber()];
  if (const auto other = llvm::dyn_cast<mlir::Value>(folded))
    return fold(other);
  return llvm::cast<mlir::Attribute>(folded);
}

void PushConstants::choose(mlir::Value value, uint64_t wanted) {
  const auto result = llvm::dyn_cast<mlir::OpResult>(value);
  if (!result || !chosen_.insert(value).second)
    return;
  mlir::Operation *op = result.getOwner();
  const std::string_view name = nameOf(op);
  if (name == constantOp) {
    values_.try_emplace(numberOf(op), static_cast<int32_t>(wanted));
  } else if (name == assumeOp) {
    const auto assumption = assumptionOn(result);
    choose(op->getOperand(result.getResultNumber()),
           assumption ? assumption->nearest(wanted) : wanted);
  } else if (const mlir::Value high = shiftedHalfOf(value)) {
    choose(high, wanted >> 32);
  } else {
    for (const mlir::Value operand : op->getOperands())
      choose(operand, passesThrough(op) ? wanted : defaultSize);
  }
}

void PushConstants::adoptPinned(func::FuncOp function) {
  for (mlir::Operation *op : findStandIns(function, assumeOp)) {
    for (const mlir::OpResult result : op->getResults()) {
      const auto assumption = assumptionOn(result);
      if (assumption && assumption->least == assumption->greatest)
        choose(result, assumption->least);
    }
  }
}

void PushConstants::adoptRanges(func::FuncOp function) {
  for (mlir::Operation *op : findStandIns(function, assumeOp)) {
    for (const mlir::OpResult result : op->getResults()) {
      if (assumptionOn(result))
        choose(result, defaultSize);
    }
  }
}

} // namespace irscope::iree
