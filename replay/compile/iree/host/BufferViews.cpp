#include "replay/compile/iree/host/BufferViews.h"

#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/patterns/HalElementTypes.h"
#include "replay/compile/iree/patterns/Patterns.h"

namespace irscope::iree {
namespace {

void giveType(Value view, mlir::Type type) {
  if (const auto argument = dyn_cast<mlir::BlockArgument>(view);
      argument && isa<func::FuncOp>(argument.getOwner()->getParentOp()) &&
      isa<mlir::OpaqueType>(view.getType()))
    view.setType(type);
}

tl::unexpected<Error> unknownView() {
  return fail(ErrorKind::Unsupported,
              "it takes neither an argument nor an exported tensor of its type");
}

Lowered alias(IreeOp &op) {
  giveType(op["storage"], op["source"].getType());
  addCaveat(op.caveats(), {CaveatKind::Dropped,
                           "the replay does not show what the program writes into its arguments",
                           {"hal.tensor.alias"}});
  return forward(op);
}

} // namespace

Lowered BufferViews::lower(IreeOp &op) {
  const std::string_view name = nameOf(op.operation());
  if (name == "hal.tensor.export")
    return forward(op);
  if (name == "hal.tensor.alias")
    return alias(op);
  if (name == "hal.tensor.import")
    return importTensor(op);
  if (name == "hal.buffer_view.assert")
    return assertType(op);
  if (name == "hal.buffer_view.buffer")
    return bufferOf(op);
  if (name == "hal.buffer_view.create")
    return create(op);
  const std::optional<int64_t> axis = op.number("index");
  if (!axis)
    return IreeOp::unknownForm();
  return Values{tensor::DimOp::create(op, op["view"], *axis)};
}

Lowered BufferViews::importTensor(IreeOp &op) {
  const mlir::Type type = TRY(op.resultType());
  giveType(op["source"], type);
  if (op["offset"] || !tensor::CastOp::areCastCompatible(op["source"].getType(), type))
    return unknownView();
  const Value tensor = op.fold<tensor::CastOp>(type, op["source"]);
  tieSizes(op, tensor, op.all("result.size"));
  return Values{tensor};
}

Result<SizedType> BufferViews::statedType(IreeOp &op) {
  const mlir::Type element =
      elementOfHalNumber(known_.evaluate(op["element"]).value_or(0), op.getContext());
  if (!element)
    return fail(ErrorKind::Unsupported, "irscope has no arrays of its element type");
  Numbers shape;
  Values dynamicSizes;
  for (const Value size : op.all("shape")) {
    const int64_t number = known_.evaluate(size).value_or(-1);
    shape.push_back(number < 0 ? mlir::ShapedType::kDynamic : number);
    if (number < 0)
      dynamicSizes.push_back(size);
  }
  return SizedType::of(mlir::RankedTensorType::get(shape, element), dynamicSizes);
}

Lowered BufferViews::assertType(IreeOp &op) {
  giveType(op["view"], TRY(statedType(op)).tensor());
  tieSizes(op, op["view"], op.all("shape"));
  return {};
}

Lowered BufferViews::bufferOf(IreeOp &op) {
  if (!isa<mlir::RankedTensorType>(op["view"].getType()))
    return unknownView();
  Value &buffer = buffers_[op["view"]];
  if (!buffer)
    buffer = TRY(bytesOfTensor(op, op["view"]));
  return Values{buffer};
}

Lowered BufferViews::create(IreeOp &op) {
  const Value tensor = TRY(statedType(op)).read(op, op["source"], op["offset"]);
  if (known_.evaluate(op["offset"]) == 0)
    buffers_[tensor] = op["source"];
  return Values{tensor};
}

} // namespace irscope::iree
