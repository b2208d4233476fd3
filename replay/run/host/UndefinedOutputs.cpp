#include "replay/run/host/UndefinedOutputs.h"

#include <algorithm>
#include <cmath>

namespace irscope {

using emulator::cellBits;
using emulator::ShadowCell;
using emulator::ShadowCells;

std::vector<ShadowCell> gatherCells(const StridedView &view, std::span<const ShadowCell> spanned) {
  if (spanned.empty())
    return {};
  const std::vector<std::byte> bytes =
      view.widened(sizeof(ShadowCell)).gather(std::as_bytes(spanned));
  std::vector<ShadowCell> cells(bytes.size() / sizeof(ShadowCell));
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(cells)).begin());
  return cells;
}

void excuseNans(const Array &values, ShadowCells cells) {
  const size_t size = sizeInBytes(values.type);
  Array known{values.type, {}, std::vector<std::byte>(size)};
  for (size_t start = 0; start < cells.size(); start += size) {
    const ShadowCells element = cells.subspan(start, size);
    if (emulator::causeOf(element) == 0)
      continue;
    for (size_t index = 0; index < size; ++index)
      known.bytes[index] = values.bytes[start + index] & ~static_cast<std::byte>(element[index]);
    if (std::isnan(known.at(0)))
      std::ranges::fill(element, 0);
  }
}

void UndefinedOutputs::add(std::string name, const Array &values, ShadowCells cells) {
  if (emulator::causeOf(cells) == 0)
    return;
  excuseNans(values, cells);
  const auto first = std::ranges::find_if(cells, [](ShadowCell cell) { return cell != 0; });
  if (first == cells.end())
    return;
  std::vector<std::byte> bits(cells.size());
  std::ranges::transform(cells, bits.begin(),
                         [](ShadowCell cell) { return static_cast<std::byte>(cell & cellBits); });
  found_.push_back(
      {std::move(name), std::move(bits), shadow_.describe(*first), shadow_.madePoison(*first)});
}

void UndefinedOutputs::add(std::string name, const Array &values, const StridedView &view) {
  std::vector<ShadowCell> cells =
      gatherCells(view, shadow_.cells(view.lowestAddress(), view.spannedBytes()));
  add(std::move(name), values, cells);
}

} // namespace irscope
