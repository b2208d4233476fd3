#include "replay/run/host/WatchedGlobals.h"

#include "replay/run/host/StridedView.h"

namespace irscope {

Result<void> WatchedGlobals::watch(std::span<const uint64_t> arguments) {
  if (arguments.size() != 1 || addresses_.size() == parts_.size())
    return fail(ErrorKind::BadInput,
                "the host code watches a global that the bundle does not list");
  if (parts_[addresses_.size()].type == ElementType::I64)
    memory_.rememberFreed();
  addresses_.push_back(arguments.front());
  initial_.push_back(TRY(read(addresses_.size() - 1)));
  return {};
}

Result<void> WatchedGlobals::appendTo(std::vector<Array> &results, UndefinedOutputs &undefined) {
  if (initial_.size() != parts_.size())
    return fail(ErrorKind::Fault, "the host code exited before it reached the entry");
  for (size_t index = 0; index < parts_.size(); ++index) {
    results.push_back(std::move(initial_[index]));
    results.push_back(TRY(read(index)));
    undefined.add(outputNameOf(parts_[index]), results.back(), TRY(viewOf(index)));
  }
  return {};
}

std::optional<emulator::ByteRange> WatchedGlobals::locate(std::string_view output,
                                                          uint64_t position) const {
  for (size_t index = 0; index < parts_.size(); ++index) {
    const size_t bytes = sizeInBytes(parts_[index].type);
    if (const Result<StridedView> view = viewOf(index);
        view && output == outputNameOf(parts_[index]) && position < view->elementCount() / bytes)
      return emulator::ByteRange{view->addressOf(position * bytes), bytes};
  }
  return std::nullopt;
}

Result<StridedView> WatchedGlobals::viewOf(size_t index) const {
  const GlobalPart &part = parts_[index];
  // The members of a packed structure lie at any distance, so this is a view of bytes.
  std::vector<int64_t> sizes = part.shape;
  std::vector<int64_t> strides = part.byteStrides;
  sizes.push_back(static_cast<int64_t>(sizeInBytes(part.type)));
  strides.push_back(1);
  return StridedView::make(addresses_[index] + part.offset.value_or(0), 1, sizes, strides);
}

Result<Array> WatchedGlobals::read(size_t index) {
  const GlobalPart &part = parts_[index];
  const StridedView view = TRY(viewOf(index));
  Array value{part.type, part.shape, TRY(memory_.gather(view, Actor::Runtime))};
  // An integer may hold an address, which is another at each stage.
  if (part.type == ElementType::I64)
    for (size_t i = 0, count = value.elementCount(); i < count; ++i)
      if (memory_.isAddress(value.bitsAt(i)))
        value.setBits(i, 0);
  return value;
}

} // namespace irscope
