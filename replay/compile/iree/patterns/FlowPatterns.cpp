#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/patterns/Bytes.h"
#include "replay/compile/iree/patterns/Patterns.h"

#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>

namespace irscope::iree {
namespace {

Lowered makeFunction(IreeOp &op, llvm::StringRef name, mlir::FunctionType type) {
  if (!type || name.empty() || op.operation()->getNumRegions() != 1)
    return IreeOp::unknownForm();
  func::FuncOp function = func::FuncOp::create(op, name, type);
  function.getBody().takeBody(op.operation()->getRegion(0));
  if (function.isExternal())
    function.setPrivate();
  if (nameOf(op.operation()) == "util.initializer")
    function->setAttr(initializerAttribute, op.getUnitAttr());
  return {};
}

Lowered function(IreeOp &op) {
  const auto name = op.attribute<mlir::StringAttr>("sym_name");
  const auto type = op.attribute<mlir::TypeAttr>("function_type");
  return makeFunction(op, name ? name.getValue() : "",
                      type ? dyn_cast<mlir::FunctionType>(type.getValue()) : nullptr);
}

Lowered initializer(IreeOp &op) {
  mlir::Block &module = *op.operation()->getBlock();
  const auto place = std::distance(module.begin(), op.operation()->getIterator());
  return makeFunction(op, fmt::format("{}.{}", initializerAttribute, place),
                      op.getFunctionType({}, {}));
}

Lowered call(IreeOp &op) {
  const auto callee = op.attribute<mlir::FlatSymbolRefAttr>("callee");
  if (!callee)
    return IreeOp::unknownForm();
  return func::CallOp::create(op, callee, op.operation()->getResultTypes(), op.all("arguments"))
      .getResults();
}

Lowered functionReturn(IreeOp &op) {
  func::ReturnOp::create(op, op.all("values"));
  return {};
}

void assertThat(IreeOp &op, Value holds) {
  const auto message = op.attribute<mlir::StringAttr>("message");
  op.getContext()->loadDialect<mlir::cf::ControlFlowDialect>();
  mlir::cf::AssertOp::create(op, holds,
                             message ? message : op.operation()->getName().getIdentifier());
}

Lowered checkStatus(IreeOp &op) {
  if (constantOf(op["status"]) != 0)
    assertThat(op, op.equal(op["status"], op.i32(0)));
  return {};
}

Lowered unreachable(IreeOp &op) {
  assertThat(op, op.integer(0, op.getI1Type()));
  if (nameOf(op.operation()) == "util.scf.unreachable")
    return {};
  Values results;
  if (auto function = dyn_cast<func::FuncOp>(op.operation()->getParentOp()))
    for (const mlir::Type type : function.getResultTypes())
      results.push_back(ub::PoisonOp::create(op, type));
  func::ReturnOp::create(op, results);
  return {};
}

Lowered null(IreeOp &op) {
  if (TRY(op.resultType()) == bytesIn(op.getContext()))
    return Values{allocateBytes(op, op.index(0))};
  return giveZeros(op);
}

Lowered compare(IreeOp &op) {
  if (!op["left"].getType().isInteger(64))
    return fail(ErrorKind::Unsupported, "irscope compares only devices, executables and commands");
  const bool isEqual = nameOf(op.operation()) == "util.cmp.eq";
  return Values{op.fold<arith::CmpIOp>(
      isEqual ? arith::CmpIPredicate::eq : arith::CmpIPredicate::ne, op["left"], op["right"])};
}

Lowered align(IreeOp &op) {
  const Value multiple = arith::CeilDivUIOp::create(op, op["value"], op["alignment"]);
  return Values{arith::MulIOp::create(op, multiple, op["alignment"])};
}

Lowered sizeOf(IreeOp &op) {
  const auto type = op.attribute<mlir::TypeAttr>("sizedType");
  return Values{TRY(TRY(SizedType::of(type ? type.getValue() : nullptr)).countBytes(op))};
}

Lowered constant(IreeOp &op) {
  const auto value = op.attribute<mlir::TypedAttr>("value");
  return value ? Lowered({arith::ConstantOp::create(op, value)}) : IreeOp::unknownForm();
}

Lowered bufferConstant(IreeOp &op) {
  const auto text = op.attribute<mlir::StringAttr>("value");
  if (!text)
    return Values{TRY(bytesOfConstant(op, op.attribute("value")))};
  const auto type = mlir::RankedTensorType::get({std::ssize(text.getValue())}, op.getI8Type());
  const Value bytes = TRY(bytesOfConstant(
      op, mlir::DenseElementsAttr::get(type, llvm::ArrayRef(text.data(), text.size()))));
  bytes.getDefiningOp()->setAttr(textAttribute, text);
  return Values{bytes};
}

Result<SizedType> resultOf(IreeOp &op) {
  return SizedType::of(TRY(op.resultType<mlir::RankedTensorType>()), op.all("result.size"));
}

/// Goes through a buffer, which takes any change of rank and element type.
Lowered reshape(IreeOp &op) {
  const SizedType from = TRY(SizedType::of(op["source"].getType(), op.all("source.size")));
  const SizedType to = TRY(resultOf(op));
  const Value bytes = allocateBytes(op, TRY(from.countBytes(op)));
  from.write(op, op["source"], bytes);
  const Value needed = TRY(to.countBytes(op));
  const Value result = bufferization::ToTensorOp::create(op, to.tensor(), to.view(op, bytes),
                                                         /*restrict=*/true, /*writable=*/true);
  if (!from.tensor().hasStaticShape() || !to.tensor().hasStaticShape())
    tieSizes(op, bytes, needed);
  return Values{result};
}

Lowered tieShape(IreeOp &op) {
  tieSizes(op, op["source"], op.all("source.size"));
  return forward(op);
}

Lowered empty(IreeOp &op) {
  const SizedType type = TRY(resultOf(op));
  return Values{tensor::EmptyOp::create(op, type.tensor(), type.dynamicSizes())};
}

Lowered splat(IreeOp &op) {
  return linalg::FillOp::create(op, op["value"], TRY(empty(op))).getResults();
}

Lowered load(IreeOp &op) {
  return Values{tensor::ExtractOp::create(op, op["source"], op.all("indexes"))};
}

Lowered store(IreeOp &op) {
  return Values{tensor::InsertOp::create(op, op["value"], op["target"], op.all("indexes"))};
}

Lowered slice(IreeOp &op) {
  return Values{TRY(extractSlice(op, op["source"], op.all("starts"), TRY(resultOf(op))))};
}

Lowered update(IreeOp &op) {
  return Values{TRY(insertSlice(op, op["update"], op["target"], op.all("starts")))};
}

} // namespace

const Patterns &flowPatterns() {
  static const Patterns patterns{
      {"util.func", function},
      {"util.initializer", initializer},
      {"util.call", call},
      {"util.return util.initializer.return", functionReturn},
      {"util.status.check_ok", checkStatus},
      {"util.unreachable util.scf.unreachable", unreachable},
      {"util.null", null},
      {"util.cmp.eq util.cmp.ne", compare},
      {"util.align", align},
      {"util.sizeof", sizeOf},
      {"util.unfoldable_constant flow.tensor.constant", constant},
      {"util.buffer.constant", bufferConstant},
      {"util.optimization_barrier hal.tensor.barrier flow.tensor.clone flow.tensor.transfer "
       "flow.tensor.barrier flow.tensor.encode",
       forward},
      {"flow.dispatch.region", [](IreeOp &op) { return op.runRegion({}); }},
      {"flow.tensor.reshape flow.tensor.bitcast iree_tensor_ext.bitcast", reshape},
      {"flow.tensor.tie_shape flow.dispatch.tie_shape", tieShape},
      {"flow.tensor.empty flow.tensor.alloca", empty},
      {"flow.tensor.splat", splat},
      {"flow.tensor.load", load},
      {"flow.tensor.store", store},
      {"flow.tensor.slice", slice},
      {"flow.tensor.update", update},
      {"flow.return util.global util.global.load util.global.store hal.tensor.import "
       "hal.tensor.export hal.tensor.alias"},
  };
  return patterns;
}

} // namespace irscope::iree
