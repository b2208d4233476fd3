#include "replay/compile/iree/HostFunction.h"

#include "replay/compile/iree/DispatchArguments.h"
#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/PromiseChecks.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/Subspans.h"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/IR/IRMapping.h>

#include <algorithm>

namespace irscope::iree {
namespace {

constexpr int64_t dynamic = mlir::ShapedType::kDynamic;

mlir::Type typeOf(const Parameter &parameter, mlir::MLIRContext *context) {
  if (parameter.kind == ParameterKind::Pointer)
    return LLVM::LLVMPointerType::get(context);
  const mlir::Type element = mlir::parseType(irscope::nameOf(*parameter.type), context);
  if (parameter.kind == ParameterKind::Scalar)
    return element;
  std::vector<int64_t> shape = parameter.shape;
  std::ranges::replace(shape, dynamicSize, dynamic);
  return mlir::MemRefType::get(shape, element);
}

/// Makes a `memref.reinterpret_cast`. It takes from `offset` and `sizes` what `type` leaves
/// dynamic, and makes dynamic strides row-major.
mlir::Value reinterpret(Emitter &emit, mlir::Value source, mlir::MemRefType type,
                        mlir::Value offset, llvm::ArrayRef<mlir::Value> sizes) {
  const auto [strides, staticOffset] = type.getStridesAndOffset();
  const auto statedOr = [&](int64_t stated, mlir::Value value) {
    return stated == dynamic ? mlir::OpFoldResult(value) : emit.getIndexAttr(stated);
  };
  llvm::SmallVector<mlir::OpFoldResult> allSizes, allStrides;
  for (size_t i = 0; i < sizes.size(); ++i) {
    mlir::Value stride;
    if (strides[i] == dynamic) {
      stride = emit.index(1);
      for (const mlir::Value inner : sizes.drop_front(i + 1))
        stride = emit.fold<arith::MulIOp>(stride, inner);
    }
    allSizes.push_back(statedOr(type.getDimSize(i), sizes[i]));
    allStrides.push_back(statedOr(strides[i], stride));
  }
  return emit.fold<memref::ReinterpretCastOp>(type, source, statedOr(staticOffset, offset),
                                              allSizes, allStrides);
}

/// A memref of `element` that starts `bytes` after `array`, or before it.
mlir::Value displace(Emitter &emit, mlir::Value array, mlir::Value bytes, mlir::Type element) {
  const auto type = llvm::cast<mlir::MemRefType>(array.getType());
  if (constantOf(bytes) == 0 && type.getElementType() == element)
    return array;
  return memref::ViewOp::create(emit, mlir::MemRefType::get({1}, element), baseOf(emit, array),
                                bytes, mlir::ValueRange());
}

class HostBuilder {
public:
  HostBuilder(func::FuncOp dispatch, const Interface &interface)
      : dispatch_(dispatch), signature_(interface.signature),
        wholeBindings_(interface.wholeBindings), emit_(dispatch),
        bindingCount_(countBindings(signature_)) {}

  Result<HostFunction> build(Instrumentation instrumentation, std::vector<std::string> &warnings) {
    const auto bindings = TRY(findSubspans(dispatch_));
    // A size comes in two halves, and would be huge with a placeholder in each.
    if (wholeBindings_)
      chooseDynamicSizes(bindings, suggested_);
    TRY(createFunction());
    for (mlir::Operation *load : findStandIns(dispatch_, constantOp))
      TRY(bindPushConstant(load));
    for (const auto &[binding, views] : bindings)
      TRY(bindViews(binding, views, warnings));
    if (instrumentation == Instrumentation::Source) {
      TRY(checkAssumptions());
      for (const auto &[binding, views] : bindings)
        pinOffsets(binding, views);
    }
    const std::optional<WorkgroupCounts> counts = takeCounts();

    for (const std::string_view name : {constantOp, subspanOp}) {
      for (mlir::Operation *op : findStandIns(dispatch_, name))
        replace(op, onHost_.lookup(op->getResult(0)));
    }
    for (mlir::Operation *op : findStandIns(dispatch_, assumeOp))
      replace(op, op->getOperands());
    for (mlir::Operation *op : findStandIns(dispatch_, workloadOp))
      replace(op, emit_.index(0));
    return HostFunction{host_, counts};
  }

private:
  Result<void> createFunction() {
    llvm::SmallVector<mlir::Type> types;
    for (const Parameter &argument : signature_.arguments) {
      const bool fits =
          types.size() < bindingCount_
              ? argument.kind == ParameterKind::Pointer ||
                    (argument.kind == ParameterKind::Buffer && argument.type)
              : argument.kind == ParameterKind::Scalar && argument.type == ElementType::I32;
      if (!fits)
        return fail(
            ErrorKind::Unsupported,
            "argument {} of @{} is neither a binding nor a push constant, so the stage that "
            "gave the arguments shows no dispatch",
            types.size(), signature_.entry);
      if (types.size() >= bindingCount_ && !suggested_.get(types.size() - bindingCount_)) {
        int32_t value = 0;
        const bool missing = llvm::StringRef(argument.suggestedValue).getAsInteger(10, value);
        // Where nothing is suggested, the value only tells what the host can compute.
        suggested_.set(types.size() - bindingCount_, missing ? int32_t{wholeBindings_} : value);
      }
      types.push_back(typeOf(argument, emit_.getContext()));
    }
    host_ = emit_.enterFunction(signature_.entry, types);
    return {};
  }

  mlir::Value argument(size_t number) { return host_.getArgument(number); }

  Result<void> bindPushConstant(mlir::Operation *load) {
    const size_t number = bindingCount_ + numberOf(load);
    if (number >= signature_.arguments.size())
      return fail(ErrorKind::Unsupported,
                  "cannot replay `hal.interface.constant.load`: the earliest stage of @{} has no "
                  "push constant {}",
                  signature_.entry, numberOf(load));
    const mlir::Value result = load->getResult(0);
    onHost_.map(result, result.getType().isIndex()
                            ? emit_.fold<arith::IndexCastUIOp>(result.getType(), argument(number))
                            : argument(number));
    return {};
  }

  /// Repeats on the host the arithmetic behind a value that measure() could evaluate.
  mlir::Value computeOnHost(mlir::Value value) {
    if (const mlir::Value known = onHost_.lookupOrNull(value))
      return known;
    mlir::Operation *op = value.getDefiningOp();
    if (nameOf(op) == assumeOp)
      return computeOnHost(op->getOperand(llvm::cast<mlir::OpResult>(value).getResultNumber()));
    for (const mlir::Value operand : op->getOperands())
      onHost_.map(operand, computeOnHost(operand));
    emit_.clone(*op, onHost_);
    return onHost_.lookup(value);
  }

  /// Computes on the host the first counts that the dispatch states, and erases them all.
  std::optional<WorkgroupCounts> takeCounts() {
    std::optional<WorkgroupCounts> counts;
    for (mlir::Operation *op : findStandIns(dispatch_, countsOp)) {
      if (!counts && op->getNumOperands() <= WorkgroupCounts().size() &&
          llvm::all_of(op->getOperands(),
                       [&](mlir::Value count) { return suggested_.evaluate(count).has_value(); })) {
        counts.emplace().fill(emit_.index(1));
        for (const auto [axis, count] : llvm::enumerate(op->getOperands()))
          (*counts)[axis] = computeOnHost(count);
      }
      op->erase();
    }
    return counts;
  }

  mlir::Value byteOffsetOf(const Subspan &view) {
    return view.byteOffset() ? computeOnHost(view.byteOffset()) : emit_.index(0);
  }

  Result<void> bindViews(size_t binding, const std::vector<Subspan> &views,
                         std::vector<std::string> &warnings) {
    if (binding >= bindingCount_ || !signature_.arguments[binding].type)
      return fail(ErrorKind::Unsupported,
                  "cannot replay `hal.interface.binding.subspan`: the earliest stage of @{} has no "
                  "binding {}",
                  signature_.entry, binding);
    const Subspan *lowest = nullptr;
    int64_t lowestByte = INT64_MAX;
    for (const Subspan &view : views) {
      if (const int64_t begin = TRY(measure(view, suggested_)).beginByte; begin < lowestByte) {
        lowest = &view;
        lowestByte = begin;
      }
    }
    const int64_t firstByte = firstByteOf(signature_.arguments[binding]);
    if (lowestByte != firstByte && !wholeBindings_)
      warnings.push_back(fmt::format(
          "the views of binding {0} start at byte {1}, but in the earliest stage at byte {2}; "
          "argument {0} still holds the bytes from {2} on",
          binding, lowestByte, firstByte));

    // The argument follows the lowest view wherever the push constants put it, at the distance
    // by which the passes have moved that view.
    const mlir::Value bindingStart =
        wholeBindings_
            ? emit_.index(0)
            : emit_.fold<arith::SubIOp>(emit_.index(lowestByte - firstByte), byteOffsetOf(*lowest));
    for (const Subspan &view : views)
      bindView(view, binding, bindingStart);
    return {};
  }

  /// `bindingStart` is the distance in bytes from the argument to the start of its binding.
  void bindView(const Subspan &view, size_t binding, mlir::Value bindingStart) {
    llvm::SmallVector<mlir::Value> sizes;
    size_t next = 0;
    for (const int64_t size : view.type.getShape())
      sizes.push_back(size == dynamic ? computeOnHost(view.dynamicSizes()[next++])
                                      : emit_.index(size));
    checkSizes(view, binding, sizes);

    // As in IREE, the pointer is the binding's wherever the type can hold the offset.
    const mlir::Value byteOffset = byteOffsetOf(view);
    mlir::Value pointerShift = bindingStart;
    mlir::Value offset;
    if (const int64_t inType = view.type.getStridesAndOffset().second; inType == dynamic)
      offset = emit_.fold<arith::DivUIOp>(byteOffset, emit_.index(view.elementBytes));
    else
      pointerShift = emit_.fold<arith::SubIOp>(emit_.fold<arith::AddIOp>(bindingStart, byteOffset),
                                               emit_.index(inType * view.elementBytes));
    const mlir::Value base =
        displace(emit_, argument(binding), pointerShift, view.type.getElementType());
    onHost_.map(view.op->getResult(0), reinterpret(emit_, base, view.type, offset, sizes));
  }

  /// The user gives an array and its sizes apart. Were they to disagree, its rows would be misread.
  void checkSizes(const Subspan &view, size_t binding, llvm::ArrayRef<mlir::Value> sizes) {
    const mlir::Value array = argument(binding);
    const auto type = llvm::cast<mlir::MemRefType>(array.getType());
    if (type.getShape() != view.type.getShape() || type.hasStaticShape())
      return;
    const Parameter &parameter = signature_.arguments[binding];
    const Result<Extent> extent = measure(view, suggested_);
    if (!extent || formatShape(extent->shape, *parameter.type) != parameter.suggestedValue)
      return;
    for (size_t i = 0; i < sizes.size(); ++i) {
      if (!type.isDynamicDim(i))
        continue;
      const mlir::Value given = emit_.fold<memref::DimOp>(array, emit_.index(i));
      const std::string message =
          fmt::format("size {} of argument {} is not what the push constants say; give both with "
                      "--arg",
                      i, binding);
      assertEqual(given, sizes[i], message);
    }
  }

  Result<void> checkAssumptions() {
    for (mlir::Operation *op : findStandIns(dispatch_, assumeOp)) {
      if (!op->hasAttr("rows"))
        continue;
      if (op->getBlock() != &dispatch_.front() ||
          !llvm::all_of(op->getOperands(),
                        [&](mlir::Value value) { return suggested_.evaluate(value).has_value(); }))
        return fail(ErrorKind::Unsupported,
                    "cannot check a `util.assume.int` that depends on more than push constants");
      checkAssumption(op,
                      llvm::map_to_vector(op->getOperands(),
                                          [&](mlir::Value value) { return computeOnHost(value); }),
                      host_.front().getTerminator());
    }
    return {};
  }

  /// Once passes have moved an offset into the indexes, a stage replays only with its default. So
  /// no other is fit for comparing stages.
  void pinOffsets(size_t binding, const std::vector<Subspan> &views) {
    for (const Subspan &view : views)
      if (const auto offset = view.byteOffset() && !wholeBindings_
                                  ? suggested_.evaluate(view.byteOffset())
                                  : std::nullopt;
          offset && !constantOf(view.byteOffset()))
        assertEqual(
            byteOffsetOf(view), emit_.index(*offset),
            fmt::format(
                "stages are compared only with the offset into binding {} at its default, {}",
                binding, *offset));
  }

  void assertEqual(mlir::Value left, mlir::Value right, const std::string &message) {
    emit_.getContext()->loadDialect<mlir::cf::ControlFlowDialect>();
    mlir::cf::AssertOp::create(emit_, emit_.equal(left, right), message);
  }

  func::FuncOp dispatch_;
  const Signature &signature_;
  bool wholeBindings_;
  Emitter emit_;
  size_t bindingCount_;
  func::FuncOp host_;
  PushConstants suggested_;
  mlir::IRMapping onHost_;
};

} // namespace

Result<HostFunction> makeHostFunction(func::FuncOp dispatch, const Interface &interface,
                                      Instrumentation instrumentation,
                                      std::vector<std::string> &warnings) {
  return HostBuilder(dispatch, interface).build(instrumentation, warnings);
}

} // namespace irscope::iree
