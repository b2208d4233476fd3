#include "actions/replay/ValueWords.h"

#include "replay/bundle/Summary.h"

namespace irscope {
namespace {

struct Speller {
  /// The part of the value from dimension `axis` on, which is the `part`th of its kind.
  void spell(size_t axis, size_t part) {
    const std::vector<int64_t> &shape = sample.value.shape;
    if (axis == shape.size()) {
      text += !sample.isSeen(part) ? "?"
              : isPointer          ? describePointer(sample.value.bitsAt(part), addresses)
                                   : formatElement(sample.value, part);
      return;
    }
    const size_t size = shape[axis];
    const std::string gap = axis + 1 == shape.size() ? ", " : ",\n" + std::string(axis + 1, ' ');
    // Many dimensions would multiply to pages.
    const size_t most = longest != SIZE_MAX && axis + 2 < shape.size() ? 2 : longest;
    text += '[';
    for (size_t index = 0; index < size; ++index) {
      text += index == 0 ? "" : gap;
      if (size > most && index + 1 == most) {
        text += "..." + gap;
        index = size - 1;
      }
      spell(axis + 1, (part * size) + index);
    }
    text += ']';
  }

  const Sample &sample;
  const AddressNames &addresses;
  bool isPointer;
  size_t longest;
  std::string text;
};

} // namespace

std::string typeOf(const ValueHistory &history) {
  const ProbeSite &site = history.site();
  std::string type = formatShape(site.shape, site.type);
  if (site.isPointer)
    type.replace(type.size() - nameOf(site.type).size(), std::string::npos, "ptr");
  return type;
}

std::string describeHistory(const ValueHistory &history) {
  const uint64_t count = history.count();
  return fmt::format("{}: {}, {}", history.name(), typeOf(history),
                     count == 0   ? "never computed"
                     : count == 1 ? "computed once"
                                  : fmt::format("computed {} times", count));
}

std::string describePointer(uint64_t address, const AddressNames &addresses) {
  const auto [base, offset] = addresses.find(address);
  if (!base.empty())
    return fmt::format("{}{:+}", base, offset);
  return address == 0 ? "null" : fmt::format("{:#x}", address);
}

std::array<std::string, 4> describePlace(const ValueHistory &history, const Execution &execution) {
  const auto &[place, iteration] = execution;
  if (place.onHost)
    return {"host", "-", "-", std::to_string(iteration)};
  return {std::to_string(place.launch), formatDim3(place.block),
          history.site().form == ProbeForm::Tile ? "all" : formatDim3(place.thread),
          std::to_string(iteration)};
}

std::string describeSample(const ValueHistory &history, const Sample &sample,
                           const AddressNames &addresses, size_t longest) {
  if (sample.value.bytes.empty())
    return "[]";
  Speller speller{sample, addresses, history.site().isPointer, longest};
  speller.spell(0, 0);
  return std::move(speller.text);
}

} // namespace irscope
