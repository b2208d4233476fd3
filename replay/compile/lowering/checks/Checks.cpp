#include "replay/compile/lowering/checks/Checks.h"

#include "core/support/Shortened.h"
#include "replay/compile/lowering/checks/AccessChecks.h"
#include "replay/compile/lowering/checks/IndexChecks.h"
#include "replay/compile/lowering/checks/ShapeChecks.h"
#include "replay/compile/lowering/checks/ViewChecks.h"

#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace irscope {
namespace {

using mlir::Operation;

constexpr llvm::StringLiteral uncheckedMark = "irscope.unchecked";
constexpr size_t mostQuotedBytes = 80;

/// The operation as the stage spells it, or else its name.
std::string subjectOf(const MlirSession &session, Operation *op) {
  const llvm::StringRef name = op->getName().getStringRef();
  llvm::StringRef text = session.parsedTextAt(op->getLoc());
  if (!text.starts_with(name))
    return name.str();
  text = text.substr(0, text.find(" : ")).rtrim(" {\r");
  return shortened(text, mostQuotedBytes);
}

void check(const MlirSession &session, Operation *op, Instrumentation instrumentation) {
  Requirements requirements(op, subjectOf(session, op), instrumentation);
  Operation *place = &*requirements.getInsertionPoint();
  const Operation *before = place->getPrevNode();
  checkIndexing(op, requirements);
  checkShapes(op, requirements);
  checkView(op, requirements);
  checkAccess(op, requirements);
  // Most checks on static shapes fold away, and leave their operands behind.
  for (Operation *added = place->getPrevNode(); added != before;) {
    Operation *last = std::exchange(added, added->getPrevNode());
    if (mlir::isOpTriviallyDead(last))
      last->erase();
  }
}

bool usesTensors(Operation *op) {
  const auto isTensor = llvm::IsaPred<mlir::TensorType>;
  return llvm::any_of(op->getOperandTypes(), isTensor) ||
         llvm::any_of(op->getResultTypes(), isTensor);
}

bool isReplacedEarly(Operation *op) {
  return usesTensors(op) || isa<scf::ForallOp, scf::ParallelOp, affine::AffineForOp>(op);
}

bool mayNeedChecks(Operation *op) {
  constexpr llvm::StringLiteral dialects[] = {"affine", "gpu", "linalg", "memref", "scf", "vector"};
  // The body of an atomic update must have no effects.
  return (usesTensors(op) || llvm::is_contained(dialects, op->getName().getDialectNamespace())) &&
         !op->getParentOfType<memref::GenericAtomicRMWOp>();
}

} // namespace

void addEarlyChecks(const MlirSession &session, mlir::ModuleOp module,
                    Instrumentation instrumentation) {
  if (!checksBehaviour(instrumentation))
    return;
  for (Operation *op : llvm::filter_to_vector(findAll<Operation *>(module), mayNeedChecks)) {
    if (isReplacedEarly(op))
      check(session, op, instrumentation);
    else
      op->setAttr(uncheckedMark, mlir::UnitAttr::get(op->getContext()));
  }
}

void addLateChecks(const MlirSession &session, mlir::ModuleOp module,
                   Instrumentation instrumentation) {
  if (!checksBehaviour(instrumentation))
    return;
  for (Operation *op : findAll<Operation *>(module))
    if (op->removeAttr(uncheckedMark))
      check(session, op, instrumentation);
}

} // namespace irscope
