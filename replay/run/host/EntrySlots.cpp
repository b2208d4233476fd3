#include "replay/run/host/EntrySlots.h"

#include "replay/bundle/Outputs.h"
#include "replay/run/host/StridedView.h"

#include <algorithm>
#include <cstring>

namespace irscope {
namespace {

constexpr size_t slotBytes = sizeof(uint64_t);

size_t resultSlotBytes(const Parameter &result) {
  return (1 + (2 * result.shape.size())) * slotBytes;
}

bool fits(const Array &value, const Parameter &parameter) {
  if (byteCount(value.shape, value.type) != value.bytes.size())
    return false;
  if (parameter.kind == ParameterKind::Pointer)
    return true;
  const auto sizeFits = [](int64_t size, int64_t wanted) {
    return wanted == dynamicSize || size == wanted;
  };
  // MLIR's integers are signless, so the width is what must agree.
  return parameter.type && sizeInBytes(value.type) == sizeInBytes(*parameter.type) &&
         std::ranges::equal(value.shape, parameter.shape, sizeFits);
}

} // namespace

Result<std::array<uint64_t, 2>> EntrySlots::prepare(std::vector<Array> arguments) {
  if (arguments.size() != signature_.arguments.size())
    return fail(ErrorKind::BadInput, "{} takes {} arguments, but the job has {}", signature_.entry,
                signature_.arguments.size(), arguments.size());
  arguments_ = std::move(arguments);
  addresses_.resize(arguments_.size());

  std::vector<uint64_t> slots;
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const Parameter &parameter = signature_.arguments[index];
    Array &value = arguments_[index];
    if (!fits(value, parameter))
      return fail(ErrorKind::BadInput, "argument {} of {} cannot be a {}", index, signature_.entry,
                  formatShape(value.shape, value.type));
    if (parameter.kind == ParameterKind::Scalar) {
      slots.push_back(value.bitsAt(0));
      continue;
    }
    addresses_[index] =
        TRY(memory_.adopt(fmt::format("argument {}", index), std::move(value.bytes)));
    slots.push_back(addresses_[index]);
    if (parameter.kind != ParameterKind::Pointer)
      slots.insert(slots.end(), value.shape.begin(), value.shape.end());
  }
  const std::span<const std::byte> bytes = std::as_bytes(std::span(slots));
  const uint64_t argumentSlots =
      TRY(memory_.adopt("the argument list", {bytes.begin(), bytes.end()}));

  size_t resultBytes = 0;
  for (const Parameter &result : signature_.results) {
    if (!result.type)
      return fail(ErrorKind::Unsupported, "{} returns a pointer, whose extent is unknown",
                  signature_.entry);
    resultBytes += resultSlotBytes(result);
  }
  resultSlots_ = TRY(memory_.allocate(Origin::Fixed, "the result list", resultBytes));
  return std::array{argumentSlots, resultSlots_};
}

void EntrySlots::watchPointers(emulator::TouchedBytes &touched) const {
  for (size_t index = 0; index < arguments_.size(); ++index)
    if (signature_.arguments[index].kind == ParameterKind::Pointer)
      touched.watch(index, addresses_[index],
                    *byteCount(arguments_[index].shape, arguments_[index].type));
}

Result<Array> EntrySlots::readResult(size_t number, uint64_t slotAddress,
                                     UndefinedOutputs &undefined) {
  const Parameter &result = signature_.results[number];
  std::string name = fmt::format("result{}", number);
  const std::span<std::byte> bytes =
      TRY(memory_.range(slotAddress, resultSlotBytes(result), Access::Read, Actor::Runtime));
  const size_t elementBytes = sizeInBytes(*result.type);
  if (result.kind == ParameterKind::Scalar) {
    Array value{*result.type, {}, {bytes.begin(), bytes.begin() + elementBytes}};
    undefined.add(std::move(name), value, undefined.shadow().cells(slotAddress, elementBytes));
    return value;
  }
  if (const shadow::Cause cause =
          emulator::causeOf(undefined.shadow().cells(slotAddress, bytes.size()));
      cause != 0)
    return tl::unexpected(undefined.shadow().misuse("the address or the shape of " + name, cause));

  std::vector<int64_t> slots(bytes.size() / slotBytes);
  std::memcpy(slots.data(), bytes.data(), bytes.size());
  const auto sizes = slots.begin() + 1;
  const auto strides = sizes + result.shape.size();
  const StridedView view =
      TRY(StridedView::make(slots[0], elementBytes, {sizes, strides}, {strides, slots.end()}));
  Array value{*result.type, view.sizes(), TRY(memory_.gather(view, Actor::Runtime))};
  undefined.add(std::move(name), value, view);
  return value;
}

Result<std::vector<Array>> EntrySlots::readResults(UndefinedOutputs &undefined) {
  std::vector<Array> results;
  uint64_t slotAddress = resultSlots_;
  for (const Parameter &result : signature_.results) {
    Result<Array> value = readResult(results.size(), slotAddress, undefined);
    if (!value && value.error().message.starts_with(undefinedBehaviour))
      return tl::unexpected(value.error());
    if (!value)
      return fail(value.error().kind, "result {} cannot be read: {}", results.size(),
                  value.error().message);
    results.push_back(std::move(*value));
    slotAddress += resultSlotBytes(result);
  }
  return results;
}

Result<std::vector<std::optional<Array>>> EntrySlots::takeBuffers(UndefinedOutputs &undefined) {
  std::vector<std::optional<Array>> buffers(arguments_.size());
  for (size_t index = 0; index < buffers.size(); ++index) {
    const ParameterKind kind = signature_.arguments[index].kind;
    if (kind != ParameterKind::Buffer && kind != ParameterKind::Pointer)
      continue;
    Array value = arguments_[index];
    // The shadow goes with the allocation.
    const emulator::ShadowCells own =
        undefined.shadow().cells(addresses_[index], *byteCount(value.shape, value.type));
    std::vector<emulator::ShadowCell> cells;
    if (emulator::causeOf(own) != 0)
      cells.assign(own.begin(), own.end());
    value.bytes = TRY(memory_.take(addresses_[index]));
    undefined.add(argumentName(index), value, cells);
    buffers[index] = std::move(value);
  }
  return buffers;
}

} // namespace irscope
