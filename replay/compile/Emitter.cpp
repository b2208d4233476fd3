#include "replay/compile/Emitter.h"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/IR/Matchers.h>

namespace irscope::iree {

bool contains(mlir::Operation *op, llvm::function_ref<bool(mlir::Operation *)> matches) {
  return op
      ->walk([&](mlir::Operation *inner) {
        return matches(inner) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

llvm::SmallVector<mlir::Operation *> findAll(mlir::Operation *root, std::string_view name) {
  llvm::SmallVector<mlir::Operation *> found;
  root->walk([&](mlir::Operation *op) {
    if (nameOf(op) == name)
      found.push_back(op);
  });
  return found;
}

void replace(mlir::Operation *op, mlir::ValueRange values) {
  op->replaceAllUsesWith(values);
  op->erase();
}

std::optional<int64_t> constantOf(mlir::Value value) {
  llvm::APInt number;
  if (!mlir::matchPattern(value, mlir::m_ConstantInt(&number)))
    return std::nullopt;
  return number.trySExtValue();
}

mlir::Operation *Emitter::make(llvm::StringRef name, mlir::ValueRange operands,
                               mlir::TypeRange results,
                               llvm::ArrayRef<mlir::NamedAttribute> attributes,
                               llvm::ArrayRef<mlir::TypeRange> blocks) {
  getContext()->getOrLoadDialect(name.split('.').first);
  mlir::OperationState state(location_, name, operands, results, attributes);
  for (const mlir::TypeRange arguments : blocks) {
    mlir::Block &body = state.addRegion()->emplaceBlock();
    for (const mlir::Type type : arguments)
      body.addArgument(type, location_);
  }
  return create(state);
}

mlir::Value Emitter::value(llvm::StringRef name, mlir::ValueRange operands, mlir::Type type,
                           llvm::ArrayRef<mlir::NamedAttribute> attributes) {
  mlir::Operation *op = make(name, operands, type, attributes);
  llvm::SmallVector<mlir::Value> folded;
  if (mlir::failed(tryFold(op, folded)) || folded.empty())
    return op->getResult(0);
  op->erase();
  return folded.front();
}

mlir::Value Emitter::integer(int64_t number, mlir::Type type) {
  return make("arith.constant", {}, type, {{"value", getIntegerAttr(type, number)}})->getResult(0);
}

mlir::Value Emitter::arith(llvm::StringRef name, mlir::Value left, mlir::Value right) {
  return value("arith." + name.str(), {left, right}, left.getType());
}

mlir::Value Emitter::equal(mlir::Value left, mlir::Value right) {
  return value("arith.cmpi", {left, right}, getI1Type(), {{"predicate", getI64IntegerAttr(0)}});
}

mlir::Value Emitter::less(mlir::Value left, mlir::Value right) {
  return value("arith.cmpi", {left, right}, getI1Type(), {{"predicate", getI64IntegerAttr(2)}});
}

mlir::Value Emitter::gpuQuery(llvm::StringRef name, size_t axis) {
  const mlir::Attribute dimension = parseAttribute(std::string("#gpu<dim ") + "xyz"[axis] + ">");
  return make(name, {}, getIndexType(), {{"dimension", dimension}})->getResult(0);
}

mlir::Value Emitter::enterLoop(mlir::Value lower, mlir::Value upper, mlir::Value step) {
  const mlir::Type type = getIndexType();
  enter(make("scf.for", {lower, upper, step}, {}, {}, {mlir::TypeRange(type)}), "scf.yield");
  return getInsertionBlock()->getArgument(0);
}

void Emitter::enterIf(mlir::Value condition) {
  mlir::Operation *branch = make("scf.if", condition, {}, {}, {{}, {}});
  branch->getRegion(1).front().erase();
  enter(branch, "scf.yield");
}

mlir::Operation *Emitter::enterFunction(llvm::StringRef name, mlir::TypeRange arguments) {
  mlir::Operation *function =
      make("func.func", {}, {},
           {{"sym_name", getStringAttr(name)},
            {"function_type", mlir::TypeAttr::get(getFunctionType(arguments, {}))}},
           {arguments});
  enter(function, "func.return");
  return function;
}

void Emitter::enter(mlir::Operation *op, llvm::StringRef terminator) {
  setInsertionPointToEnd(&op->getRegion(0).front());
  setInsertionPoint(make(terminator));
}

mlir::NamedAttribute Emitter::segments(llvm::ArrayRef<int32_t> sizes) {
  return {"operandSegmentSizes", getDenseI32ArrayAttr(sizes)};
}

mlir::Attribute Emitter::parseAttribute(llvm::StringRef text) {
  return mlir::parseAttribute(text, getContext());
}

} // namespace irscope::iree
