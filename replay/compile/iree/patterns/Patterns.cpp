#include "replay/compile/iree/patterns/Patterns.h"

#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/syntax/IreeSyntax.h"

namespace irscope::iree {
namespace {

const Pattern *patternFor(std::string_view operation) {
  for (const Patterns *patterns :
       {&interfacePatterns(), &dispatchPatterns(), &linalgExtPatterns(), &flowPatterns(),
        &callPatterns(), &streamPatterns(), &halPatterns(), &amdPatterns()})
    for (const Pattern &pattern : *patterns)
      if (isAmongNames(operation, pattern.operations))
        return &pattern;
  return nullptr;
}

} // namespace

bool isIrees(mlir::Operation *op) {
  return isIreeDialect(op->getName().getDialectNamespace());
}

Result<void> applyPatterns(mlir::Operation *root, Caveats &caveats) {
  // Further regions compute a dispatch's grid, which a replay works out for itself.
  root->walk<mlir::WalkOrder::PreOrder>([](mlir::Operation *op) {
    if (isIrees(op) && op->getNumRegions() > 1)
      for (mlir::Region &region : op->getRegions().drop_front()) {
        region.dropAllReferences();
        region.getBlocks().clear();
      }
  });
  llvm::SmallVector<mlir::Operation *> found;
  root->walk([&](mlir::Operation *op) {
    if (isIrees(op))
      found.push_back(op);
  });
  for (mlir::Operation *op : found) {
    const Pattern *pattern = patternFor(nameOf(op));
    if (!pattern)
      return fail(ErrorKind::Unsupported,
                  "cannot replay `{}`: it has no counterpart in upstream MLIR", nameOf(op));
    // `hal.return` also ends the region of `hal.device.memoize`.
    if (pattern->lower && (nameOf(op) != "hal.return" || !isIrees(op->getParentOp())))
      replace(op, TRY(IreeOp::lower(op, caveats, pattern->lower)));
  }
  return {};
}

Lowered forward(IreeOp &op) {
  return op["source"] ? Values{op["source"]} : op.all("values");
}

Lowered giveZeros(IreeOp &op) {
  return withZeros(op, {});
}

Lowered withZeros(IreeOp &op, Values values) {
  while (values.size() < op.operation()->getNumResults()) {
    const mlir::Type type = TRY(op.resultType(values.size()));
    if (!type.isIntOrIndexOrFloat())
      return IreeOp::unknownForm();
    values.push_back(arith::ConstantOp::create(op, op.getZeroAttr(type)));
  }
  return values;
}

void tieSizes(IreeOp &op, Value shaped, mlir::ValueRange sizes) {
  Values operands{shaped};
  llvm::append_range(operands, sizes);
  if (!sizes.empty())
    makeStandIn(op, shapeOp, operands, {}, {{"name", op.getStringAttr(nameOf(op.operation()))}});
}

} // namespace irscope::iree
