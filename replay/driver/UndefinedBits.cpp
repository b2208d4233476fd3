#include "replay/driver/UndefinedBits.h"

#include <algorithm>
#include <cmath>

namespace irscope {

std::string describe(const UndefinedOutput &output) {
  return fmt::format("{} depends on {}", output.name, output.cause);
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

void ignoreNanPayloads(std::span<const Output> outputs, std::vector<UndefinedOutput> &undefined) {
  for (UndefinedOutput &part : undefined) {
    const auto output = std::ranges::find(outputs, part.name, &Output::name);
    if (output == outputs.end() || !isFloat(output->value.type) ||
        output->value.bytes.size() != part.bits.size())
      continue;
    const Array &value = output->value;
    const uint64_t exponent = floatBits(value.type, HUGE_VAL);
    Array mask{value.type, value.shape, std::move(part.bits)};
    for (size_t i = 0, count = value.elementCount(); i < count; ++i)
      if ((mask.bitsAt(i) & exponent) == 0 && std::isnan(value.at(i)))
        mask.setBits(i, 0);
    part.bits = std::move(mask.bytes);
  }
  std::erase_if(undefined, [](const UndefinedOutput &part) {
    return std::ranges::all_of(part.bits, [](std::byte bits) { return bits == std::byte{0}; });
  });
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
                                          std::span<const UndefinedOutput> later, bool withNans) {
  for (const auto &[name, value] : outputs) {
    const UndefinedOutput *after = undefinedPartOf(later, name);
    if (after == nullptr || after->bits.size() != value.bytes.size())
      continue;
    const UndefinedOutput *before = undefinedPartOf(earlier, name);
    // By whole elements, since an optimizer may widen the part of one that is undefined.
    const size_t elementBytes = sizeInBytes(value.type);
    for (size_t i = 0, count = value.elementCount(); i < count; ++i)
      if (isUndefinedAt(*after, i, elementBytes) && (withNans || !std::isnan(value.at(i))) &&
          (before == nullptr || !isUndefinedAt(*before, i, elementBytes)))
        return after;
  }
  return nullptr;
}

} // namespace irscope
