#include "replay/driver/UndefinedBits.h"

#include <algorithm>

namespace irscope {

std::string describe(const UndefinedOutput &output) {
  return fmt::format("{} holds {} {}", output.name,
                     output.isPoison ? "poison from" : "undefined bits from", output.cause);
}

const UndefinedOutput *undefinedPartOf(std::span<const UndefinedOutput> undefined,
                                       std::string_view output) {
  const auto found = std::ranges::find(undefined, output, &UndefinedOutput::name);
  return found == undefined.end() ? nullptr : &*found;
}

bool isUndefinedAt(const UndefinedOutput &output, size_t position, size_t elementBytes) {
  return (position + 1) * elementBytes <= output.bits.size() &&
         std::ranges::any_of(std::span(output.bits).subspan(position * elementBytes, elementBytes),
                             [](std::byte bits) { return bits != std::byte{0}; });
}

void fillUndefined(std::span<Output> outputs, std::span<const UndefinedOutput> undefined) {
  for (auto &[name, value] : outputs) {
    const UndefinedOutput *part = undefinedPartOf(undefined, name);
    if (part == nullptr || part->bits.size() != value.bytes.size())
      continue;
    std::ranges::transform(value.bytes, part->bits, value.bytes.begin(), std::bit_or());
    // Part of a float is no number to compare.
    if (isFloat(value.type))
      for (size_t i = 0, count = value.elementCount(); i < count; ++i)
        if (isUndefinedAt(*part, i, sizeInBytes(value.type)))
          value.setBits(i, UINT64_MAX);
  }
}

const UndefinedOutput *findNewlyUndefined(std::span<const Output> outputs,
                                          std::span<const UndefinedOutput> earlier,
                                          std::span<const UndefinedOutput> later) {
  for (const auto &[name, value] : outputs) {
    const UndefinedOutput *after = undefinedPartOf(later, name);
    if (after == nullptr || after->bits.size() != value.bytes.size())
      continue;
    const UndefinedOutput *before = undefinedPartOf(earlier, name);
    // By whole elements, since an optimizer may widen the part of one that is undefined.
    const size_t elementBytes = sizeInBytes(value.type);
    for (size_t i = 0, count = value.elementCount(); i < count; ++i)
      if (isUndefinedAt(*after, i, elementBytes) &&
          (before == nullptr || !isUndefinedAt(*before, i, elementBytes)))
        return after;
  }
  return nullptr;
}

} // namespace irscope
