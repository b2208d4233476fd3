#include "replay/compile/iree/DispatchArguments.h"

#include "replay/compile/iree/EarlyDispatch.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/Subspans.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/Support/DebugStringHelper.h>

#include <algorithm>

namespace irscope::iree {
namespace {

constexpr llvm::StringLiteral fromByte = " from byte ";
constexpr llvm::StringLiteral unused = ", unused";
/// Offsets that the IR leaves open are multiples of this, which suits any alignment.
constexpr uint64_t offsetStepBytes = 4096;
/// The most memory that one argument spends between the views that it covers.
constexpr int64_t maxGapBytes = int64_t{256} << 20;

/// Gives the open offsets of one binding values at which its views do not overlap. They differ from
/// binding to binding, so that it shows when a pass mixes them up.
Result<std::vector<Extent>> placeViews(size_t binding, const std::vector<Subspan> &views,
                                       PushConstants &constants) {
  uint64_t nextFree = 0;
  for (const Subspan &view : views) {
    if (const auto settled = measure(view, constants))
      nextFree = std::max<uint64_t>(nextFree, settled->endByte);
  }
  nextFree = std::max(nextFree, (binding + 1) * offsetStepBytes);
  std::vector<Extent> extents;
  for (const Subspan &view : views) {
    if (view.byteOffset())
      constants.choose(view.byteOffset(), llvm::alignTo(nextFree, offsetStepBytes));
    extents.push_back(TRY(measure(view, constants)));
    nextFree = std::max<uint64_t>(nextFree, extents.back().endByte);
  }
  return extents;
}

std::optional<ElementType> elementTypeOf(const Subspan &view) {
  return parseElementType(mlir::debugString(view.type.getElementType()));
}

/// The array of the view that covers all the others, or else a flat one that does.
Result<Parameter> coverViews(size_t binding, const std::vector<Subspan> &views,
                             const std::vector<Extent> &extents) {
  const int64_t begin = std::ranges::min(extents, {}, &Extent::beginByte).beginByte;
  const int64_t end = std::ranges::max(extents, {}, &Extent::endByte).endByte;
  Parameter array{.kind = ParameterKind::Buffer, .role = fmt::format("binding {}", binding)};
  if (begin != 0)
    array.role += fromByte.str() + std::to_string(begin);

  int64_t gap = end - begin;
  bool dynamic = false;
  for (const auto &[view, extent] : llvm::zip(views, extents)) {
    if (extent.beginByte == begin && extent.endByte == end && extent.dense && elementTypeOf(view)) {
      array.type = elementTypeOf(view);
      for (const int64_t size : view.type.getShape())
        array.shape.push_back(mlir::ShapedType::isDynamic(size) ? dynamicSize : size);
      if (!view.type.hasStaticShape())
        array.suggestedValue = formatShape(extent.shape, *array.type);
      return array;
    }
    gap -= extent.endByte - extent.beginByte;
    dynamic |= !view.type.hasStaticShape();
  }
  if (gap > maxGapBytes)
    return fail(ErrorKind::Unsupported,
                "cannot replay `hal.interface.binding.subspan`: the views of binding {} lie {} MiB "
                "apart, and one argument covers gaps of up to {} MiB",
                binding, gap >> 20, maxGapBytes >> 20);

  array.type = elementTypeOf(views.front());
  if (!array.type || (end - begin) % views.front().elementBytes != 0)
    array.type = ElementType::I8;
  const int64_t length = (end - begin) / static_cast<int64_t>(sizeInBytes(*array.type));
  array.shape = {dynamic ? dynamicSize : length};
  if (dynamic)
    array.suggestedValue = formatShape({length}, *array.type);
  return array;
}

std::string describeTensors(size_t binding, const std::vector<Subspan> &views,
                            const std::vector<Extent> &extents,
                            llvm::ArrayRef<mlir::Value> tensors) {
  std::string text;
  for (const auto &[view, extent] : llvm::zip(views, extents))
    if (const size_t number = llvm::find(tensors, view.op->getResult(0)) - tensors.begin();
        number < tensors.size() && (views.size() > 1 || number != binding))
      text += fmt::format(", tensor {} at byte {}", number, extent.beginByte);
  return text;
}

Parameter pushConstant(size_t ordinal) {
  return {.type = ElementType::I32, .role = fmt::format("push constant {}", ordinal)};
}

std::string workloadRole(int64_t ordinal) {
  return fmt::format(" workload {}", ordinal);
}

void appendPushConstants(func::FuncOp function, size_t count, const PushConstants &constants,
                         std::vector<Parameter> &arguments) {
  llvm::DenseSet<size_t> used;
  for (mlir::Operation *load : findStandIns(function, constantOp)) {
    count = std::max(count, numberOf(load) + 1);
    if (!load->use_empty())
      used.insert(numberOf(load));
  }
  const size_t first = arguments.size();
  for (size_t ordinal = 0; ordinal < count; ++ordinal) {
    const auto value = used.contains(ordinal) ? constants.get(ordinal) : 0;
    arguments.emplace_back(pushConstant(ordinal)).suggestedValue =
        value ? std::to_string(*value) : "";
  }
  readAssumptions(function, std::span(arguments).subspan(first));
  for (mlir::Operation *op : findStandIns(function, assumeOp)) {
    const auto ordinal = op->getAttrOfType<mlir::IntegerAttr>("workload");
    if (const auto holder = ordinal ? constantBehind(op->getResult(0)) : std::nullopt)
      arguments[first + *holder].role += "," + workloadRole(ordinal.getInt());
  }
}

} // namespace

Result<std::vector<Parameter>> inferArguments(func::FuncOp function,
                                              const Declarations &declarations,
                                              std::span<const int32_t> given) {
  const auto bindings = TRY(findSubspans(function));
  const llvm::SmallVector<mlir::Value> tensors = findDispatchTensors(function);
  PushConstants constants;
  for (const auto [ordinal, value] : llvm::enumerate(given))
    constants.set(ordinal, value);
  constants.adoptPinned(function);
  chooseDynamicSizes(bindings, constants);

  std::vector<Parameter> arguments;
  const size_t bindingCount = std::max<size_t>(declarations.bindingCount,
                                               bindings.empty() ? 0 : bindings.rbegin()->first + 1);
  for (size_t binding = 0; binding < bindingCount; ++binding) {
    if (const auto views = bindings.find(binding); views != bindings.end()) {
      const std::vector<Extent> extents = TRY(placeViews(binding, views->second, constants));
      arguments.push_back(TRY(coverViews(binding, views->second, extents)));
      arguments.back().role += describeTensors(binding, views->second, extents, tensors);
    } else {
      arguments.push_back({.kind = ParameterKind::Buffer,
                           .type = ElementType::I8,
                           .shape = {1},
                           .role = fmt::format("binding {}{}", binding, unused.str())});
    }
  }
  constants.adoptRanges(function);
  appendPushConstants(function, declarations.constantCount, constants, arguments);
  return arguments;
}

std::vector<Parameter> untypedArguments(const Declarations &declarations) {
  std::vector<Parameter> arguments =
      wholeBindingArguments(declarations.bindingCount, declarations.constantCount, 0);
  for (Parameter &binding : std::span(arguments).first(declarations.bindingCount))
    binding = {.kind = ParameterKind::Pointer, .role = binding.role};
  return arguments;
}

std::vector<Parameter> wholeBindingArguments(size_t bindings, size_t constants, size_t workload) {
  std::vector<Parameter> arguments;
  arguments.reserve(bindings + constants + workload);
  for (size_t binding = 0; binding < bindings; ++binding)
    arguments.push_back({.kind = ParameterKind::Buffer,
                         .type = ElementType::I8,
                         .shape = {dynamicSize},
                         .role = fmt::format("binding {}", binding)});
  for (size_t ordinal = 0; ordinal < constants + workload; ++ordinal) {
    arguments.push_back(pushConstant(ordinal));
    if (ordinal >= constants)
      arguments.back().role += "," + workloadRole(static_cast<int64_t>(ordinal - constants));
  }
  return arguments;
}

size_t countBindings(const Signature &signature) {
  return signature.arguments.size() -
         std::ranges::count(signature.arguments, ParameterKind::Scalar, &Parameter::kind);
}

bool isUnused(const Parameter &binding) {
  return binding.role.ends_with(unused);
}

std::optional<size_t> constantHolding(const Signature &signature, int64_t workloadOrdinal) {
  const size_t first = countBindings(signature);
  for (size_t number = first; number < signature.arguments.size(); ++number) {
    if (llvm::is_contained(llvm::split(signature.arguments[number].role, ','),
                           workloadRole(workloadOrdinal)))
      return number - first;
  }
  return std::nullopt;
}

int64_t firstByteOf(const Parameter &binding) {
  int64_t byte = 0;
  return llvm::StringRef(binding.role).split(fromByte).second.consumeInteger(10, byte) ? 0 : byte;
}

std::map<size_t, TensorPlace> placesOfTensors(const Signature &signature) {
  std::map<size_t, TensorPlace> places;
  for (const size_t binding : llvm::seq(countBindings(signature))) {
    const Parameter &argument = signature.arguments[binding];
    if (!isUnused(argument) && argument.role.find(", tensor ") == std::string::npos)
      places[binding] = {binding, firstByteOf(argument)};
    for (llvm::StringRef part : llvm::split(argument.role, ',')) {
      size_t number = 0;
      int64_t byte = 0;
      if (part.consume_front(" tensor ") && !part.consumeInteger(10, number) &&
          part.consume_front(" at byte ") && !part.consumeInteger(10, byte))
        places[number] = {binding, byte};
    }
  }
  return places;
}

} // namespace irscope::iree
