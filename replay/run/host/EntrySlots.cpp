#include "replay/run/host/EntrySlots.h"

#include "replay/bundle/Outputs.h"
#include "replay/bundle/Views.h"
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

void EntrySlots::nameArgument(uint32_t number, uint64_t allocation) {
  memory_.addArgument(allocation, {number, signature_.arguments[number].name,
                                   arguments_[number].type, addresses_[number] - allocation});
}

/// The allocation starts with the bytes that make up the misalignment.
Result<void> EntrySlots::place(const Storage &storage) {
  std::vector<std::byte> bytes = contentsOf(storage, arguments_);
  bytes.insert(bytes.begin(), storage.misalignment, poisonByte);
  const uint64_t address =
      TRY(memory_.adopt(fmt::format("buffer {}", storageAddresses_.size()), std::move(bytes)));
  storageAddresses_.push_back(address);
  for (const View &view : storage.views) {
    addresses_[view.argument] = address + storage.misalignment + view.byteOffset;
    isView_[view.argument] = true;
    nameArgument(view.argument, address);
    arguments_[view.argument].bytes = std::vector<std::byte>();
  }
  return {};
}

Result<std::array<uint64_t, 2>> EntrySlots::prepare(std::vector<Array> arguments,
                                                    std::vector<Storage> storages) {
  if (arguments.size() != signature_.arguments.size())
    return fail(ErrorKind::BadInput, "{} takes {} arguments, but the job has {}", signature_.entry,
                signature_.arguments.size(), arguments.size());
  arguments_ = std::move(arguments);
  storages_ = std::move(storages);
  addresses_.resize(arguments_.size());
  isView_.resize(arguments_.size());
  for (size_t index = 0; index < arguments_.size(); ++index)
    if (const Array &value = arguments_[index]; !fits(value, signature_.arguments[index]))
      return fail(ErrorKind::BadInput, "argument {} of {} cannot be a {}", index, signature_.entry,
                  formatShape(value.shape, value.type));
  for (const Storage &storage : storages_)
    TRY(place(storage));

  std::vector<uint64_t> slots;
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const Parameter &parameter = signature_.arguments[index];
    Array &value = arguments_[index];
    if (parameter.kind == ParameterKind::Scalar) {
      slots.push_back(value.bitsAt(0));
      continue;
    }
    if (!isView_[index]) {
      addresses_[index] =
          TRY(memory_.adopt(fmt::format("argument {}", index), std::move(value.bytes)));
      nameArgument(index, addresses_[index]);
    }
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
    if (signature_.arguments[index].kind == ParameterKind::Pointer && !isView_[index])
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
    results_.push_back(TRY(StridedView::make(slotAddress, elementBytes, {}, {})));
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
  results_.push_back(view);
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

std::optional<emulator::ByteRange> EntrySlots::locate(std::string_view output,
                                                      uint64_t position) const {
  const auto within = [&](const StridedView &view, ElementType type) {
    return position < view.elementCount()
               ? std::optional(emulator::ByteRange{view.addressOf(position), sizeInBytes(type)})
               : std::nullopt;
  };
  const auto viewOf = [](uint64_t address, const Array &array, std::vector<int64_t> strides) {
    const auto count = *byteCount(array.shape, ElementType::I8);
    return strides.empty() ? StridedView::make(address, sizeInBytes(array.type),
                                               {static_cast<int64_t>(count)}, {1})
                                 .value()
                           : StridedView::make(address, sizeInBytes(array.type), array.shape,
                                               std::move(strides))
                                 .value();
  };
  for (size_t number = 0; number < results_.size(); ++number)
    if (output == fmt::format("result{}", number))
      return within(results_[number], *signature_.results[number].type);
  for (size_t number = 0; number < storages_.size(); ++number) {
    const Storage &storage = storages_[number];
    if (storage.rest && output == restName(number))
      return within(viewOf(storageAddresses_[number] + storage.misalignment, *storage.rest, {}),
                    storage.rest->type);
    for (const View &view : storage.views)
      if (const Array &array = arguments_[view.argument]; output == argumentName(view.argument))
        return within(viewOf(addresses_[view.argument], array, view.strides), array.type);
  }
  for (size_t number = 0; number < arguments_.size(); ++number)
    if (addresses_[number] != 0 && output == argumentName(number))
      return within(viewOf(addresses_[number], arguments_[number], {}), arguments_[number].type);
  return std::nullopt;
}

Result<EntrySlots::Contents> EntrySlots::take(uint64_t address, uint64_t bytes,
                                              const UndefinedOutputs &undefined) {
  Contents contents;
  // The shadow goes with the allocation.
  if (const emulator::ShadowCells own = undefined.shadow().cells(address, bytes);
      emulator::causeOf(own) != 0)
    contents.cells.assign(own.begin(), own.end());
  contents.bytes = TRY(memory_.take(address));
  return contents;
}

Result<void> EntrySlots::takeStorage(size_t number, UndefinedOutputs &undefined, Outcome &outcome) {
  const Storage &storage = storages_[number];
  auto [bytes, cells] =
      TRY(take(storageAddresses_[number], storage.misalignment + storage.byteCount, undefined));
  const auto start = bytes.begin() + storage.misalignment;
  if (std::count(bytes.begin(), start, poisonByte) != storage.misalignment)
    return fail(ErrorKind::Fault,
                "the code writes out of bounds, just before the start of buffer {}", number);
  bytes.erase(bytes.begin(), start);
  if (!cells.empty())
    cells.erase(cells.begin(), cells.begin() + storage.misalignment);

  for (const View &view : storage.views) {
    Array &value = outcome.arguments[view.argument].emplace(arguments_[view.argument]);
    value.bytes = gatherView(view, value, bytes);
    if (!cells.empty()) {
      std::vector<emulator::ShadowCell> own = gatherView(view, value, cells);
      undefined.add(argumentName(view.argument), value, own);
    }
  }
  if (!storage.rest)
    return {};
  const Array &rest = outcome.rests[number].emplace(
      storage.rest->type, storage.rest->shape, withoutViews(std::move(bytes), storage, arguments_));
  if (!cells.empty()) {
    cells = withoutViews(std::move(cells), storage, arguments_);
    undefined.add(restName(number), rest, cells);
  }
  return {};
}

Result<void> EntrySlots::takeBuffers(UndefinedOutputs &undefined, Outcome &outcome) {
  outcome.arguments.resize(arguments_.size());
  outcome.rests.resize(storages_.size());
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const ParameterKind kind = signature_.arguments[index].kind;
    if ((kind != ParameterKind::Buffer && kind != ParameterKind::Pointer) || isView_[index])
      continue;
    Array value = arguments_[index];
    auto [bytes, cells] =
        TRY(take(addresses_[index], *byteCount(value.shape, value.type), undefined));
    value.bytes = std::move(bytes);
    undefined.add(argumentName(index), value, cells);
    outcome.arguments[index] = std::move(value);
  }
  for (size_t number = 0; number < storages_.size(); ++number)
    TRY(takeStorage(number, undefined, outcome));
  return {};
}

} // namespace irscope
