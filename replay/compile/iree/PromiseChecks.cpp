#include "replay/compile/iree/PromiseChecks.h"

#include "replay/compile/iree/StandIns.h"
#include "replay/compile/lowering/checks/Requirements.h"

namespace irscope::iree {
namespace {

using mlir::Value;
using Predicate = arith::CmpIPredicate;

/// `row` holds the least value, the greatest and a divisor.
Value fitsRow(Requirements &check, Value value, llvm::ArrayRef<int64_t> row) {
  if (!value.getType().isIndex())
    value = check.fold<arith::IndexCastUIOp>(check.getIndexType(), value);
  Value fits = check.compare(Predicate::uge, value, check.index(row[0]));
  // Greater bounds were cut to this one when they were read.
  if (row[1] != INT64_MAX)
    fits = check.both(fits, check.compare(Predicate::ule, value, check.index(row[1])));
  const Value rest = check.fold<arith::RemUIOp>(value, check.index(std::max<int64_t>(row[2], 1)));
  return check.both(fits, check.equal(rest, check.index(0)));
}

} // namespace

void checkAssumption(mlir::Operation *assumption, mlir::ValueRange values, mlir::Operation *place) {
  constexpr size_t rowLength = 3;
  const auto operands = assumption->getAttrOfType<mlir::ArrayAttr>("rows");
  if (!operands)
    return;
  const auto columns =
      llvm::to_vector_of<llvm::ArrayRef<int64_t>>(operands.getAsRange<mlir::DenseI64ArrayAttr>());
  size_t longest = 0;
  for (const llvm::ArrayRef<int64_t> column : columns)
    longest = std::max(longest, column.size());
  Requirements check(place, "util.assume.int");
  Value fitsAny = check.integer(0, check.getI1Type());
  for (size_t start = 0; start < longest; start += rowLength) {
    Value fits = check.truth();
    for (const auto [value, column] : llvm::zip(values, columns))
      fits = check.both(
          fits, fitsRow(check, value, column.take_front(start + rowLength).take_back(rowLength)));
    fitsAny = check.either(fitsAny, fits);
  }
  check.require(fitsAny, "assumes what is false");
}

void checkTiedSizes(mlir::Operation *tie) {
  const Value shaped = tie->getOperand(0);
  const auto type = dyn_cast<mlir::ShapedType>(shaped.getType());
  if (!type || !type.hasRank())
    return;
  const mlir::ValueRange stated = tie->getOperands().drop_front();
  Requirements check(tie, tie->getAttrOfType<mlir::StringAttr>("name").str());
  Requirements::Values sizes;
  for (const int64_t dimension : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dimension) || std::ssize(stated) == type.getRank())
      sizes.push_back(check.sizeOf(shaped, dimension));
  check.require(check.allEqual(sizes, stated), "states other sizes than its operand has");
}

void resolveRequirements(mlir::Operation *root, bool checks) {
  for (mlir::Operation *op : findStandIns(root, requireOp)) {
    Requirements(op, op->getAttrOfType<mlir::StringAttr>("name").str())
        .require(op->getOperand(0), op->getAttrOfType<mlir::StringAttr>("complaint").getValue());
    op->erase();
  }
  for (const scf::ForOp loop : findAll<scf::ForOp>(root))
    if (loop->removeAttr(checkAttribute) && !checks)
      loop->erase();
}

} // namespace irscope::iree
