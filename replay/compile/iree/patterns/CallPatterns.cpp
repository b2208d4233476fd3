// A dispatch takes buffers and scalars. Until the host has allocated its results, it also takes a
// new buffer for each of them, or a copy of the operand to which the result is tied.

#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/patterns/Bytes.h"
#include "replay/compile/iree/patterns/Patterns.h"
#include "replay/compile/iree/syntax/Omissions.h"

namespace irscope::iree {
namespace {

/// The arguments of a dispatch that gives results.
class Call {
public:
  static Result<Call> prepare(IreeOp &op) {
    Call call(op);
    const Values operands = op.all("arguments");
    Numbers ties = op.numbers("tied_operands");
    ties.resize(op.operation()->getNumResults(), -1);
    call.buffers_.resize(ties.size());
    for (const auto [number, operand] : llvm::enumerate(operands)) {
      const int64_t *tie = llvm::find(ties, number);
      const Value buffer = TRY(call.bufferOf(operand, tie != ties.end()));
      call.arguments.push_back(call.rangeOf(buffer));
      if (tie != ties.end())
        call.buffers_[tie - ties.begin()] = buffer;
    }
    TRY(call.allocateResults());
    return call;
  }

  Values results() {
    Values values = buffers_;
    for (auto [value, type] : llvm::zip(values, op_.operation()->getResultTypes()))
      if (isa<mlir::TensorType>(type))
        value = bufferization::ToTensorOp::create(
            op_, memref::getTensorTypeFromMemRefType(value.getType()), value, /*restrict=*/true,
            /*writable=*/true);
    return values;
  }

  Values arguments;

private:
  explicit Call(IreeOp &op) : op_(op), offsets_(op.all("offsets")), lengths_(op.all("lengths")) {}

  Result<Value> bufferOf(Value operand, bool isTied) {
    if (operand.getType() == bytesIn(op_.getContext()) && isTied) {
      if (nameOf(op_.operation()) == "stream.async.dispatch")
        addCaveat(op_.caveats(), copiesTiedResults());
      return cloneBytes(op_, operand);
    }
    if (!isa<mlir::TensorType>(operand.getType()))
      return operand;
    const SizedType type = TRY(SizedType::of(op_, operand));
    if (!isTied)
      return bufferization::ToBufferOp::create(op_, type.memref(), operand, /*read_only=*/true)
          .getResult();
    const Value copy = memref::AllocOp::create(op_, type.memref(), type.dynamicSizes());
    materialize(op_, operand, copy);
    return copy;
  }

  /// `stream.async.dispatch` has one for each resource.
  Value rangeOf(Value buffer) {
    if (buffer.getType() != bytesIn(op_.getContext()) ||
        ranges_ >= std::min(offsets_.size(), lengths_.size()))
      return buffer;
    ++ranges_;
    return viewBytes(op_, buffer, offsets_[ranges_ - 1], lengths_[ranges_ - 1]);
  }

  Result<void> allocateResults() {
    const Values allSizes = op_.all("result.size");
    llvm::ArrayRef<Value> sizes = allSizes;
    for (const auto [number, buffer] : llvm::enumerate(buffers_)) {
      const mlir::ShapedType shaped = TRY(op_.resultType<mlir::ShapedType>(number));
      const SizedType type =
          TRY(SizedType::of(shaped, sizes.take_front(shaped.getNumDynamicDims())));
      sizes = sizes.drop_front(type.dynamicSizes().size());
      if (!buffer)
        buffer = arguments.emplace_back(
            memref::AllocOp::create(op_, type.memref(), type.dynamicSizes()));
    }
    return {};
  }

  IreeOp &op_;
  Values offsets_;
  Values lengths_;
  size_t ranges_ = 0;
  /// One for each result.
  Values buffers_;
};

/// It has one entry point for each target, and all have the function's name.
Result<void> dispatch(IreeOp &op, Values arguments) {
  mlir::Attribute callee = op.attribute("entry_points");
  if (const auto list = llvm::dyn_cast_if_present<mlir::ArrayAttr>(callee); list && !list.empty())
    callee = list[0];
  const auto symbol = llvm::dyn_cast_if_present<mlir::SymbolRefAttr>(callee);
  if (!symbol)
    return IreeOp::unknownForm();
  const Values workload = op.all("workload");
  arguments.append(workload);
  makeStandIn(op, dispatchOp, arguments, {},
              {{"callee", mlir::FlatSymbolRefAttr::get(symbol.getLeafReference())},
               {"workload", op.getI64IntegerAttr(std::ssize(workload))}});
  return {};
}

Lowered call(IreeOp &op) {
  Call call = TRY(Call::prepare(op));
  TRY(dispatch(op, call.arguments));
  return call.results();
}

Lowered inlineCall(IreeOp &op) {
  Call call = TRY(Call::prepare(op));
  TRY(op.runRegion(call.arguments));
  return call.results();
}

Lowered command(IreeOp &op) {
  const Values resources = op.all("resources");
  const Values offsets = op.all("offsets");
  const Values lengths = op.all("lengths");
  Values arguments;
  for (const auto [resource, offset, length] : llvm::zip(resources, offsets, lengths))
    arguments.push_back(viewBytes(op, resource, offset, length));
  arguments.append(op.all("uniforms"));
  TRY(dispatch(op, arguments));
  return {};
}

} // namespace

const Patterns &callPatterns() {
  static const Patterns patterns{
      {"flow.dispatch stream.tensor.dispatch stream.async.dispatch", call},
      {"flow.dispatch.workgroups", inlineCall},
      {"stream.cmd.dispatch", command},
  };
  return patterns;
}

} // namespace irscope::iree
