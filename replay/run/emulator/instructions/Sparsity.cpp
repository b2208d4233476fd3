#include "replay/run/emulator/instructions/Sparsity.h"

#include <algorithm>

namespace irscope::emulator {

void Sparsity::place(std::span<const float> values, std::span<uint8_t> columns, unsigned group,
                     uint32_t field, unsigned lane) const {
  field &= 15;
  const unsigned first = field & 3, second = field >> 2;
  const bool valid = kept == 1 ? field == 0b0100 || field == 0b1110
                     : ordered ? first < second
                               : first != second;
  // Zeros may stand anywhere. CUTLASS gives them no metadata, nor does TMA beyond a tensor's end.
  if (!valid && std::ranges::any_of(values.subspan(group * kept, kept),
                                    [](float value) { return value != 0; }))
    Warp::fault(lane, fmt::format("the sparsity metadata {:#06b} is invalid", field));
  const unsigned places[] = {first, second};
  // A place is a quarter of a group.
  for (unsigned index = 0; index < kept; ++index)
    columns[group * kept + index] =
        group * 2 * kept + places[2 * index / kept] * kept / 2 + (kept == 4 ? index % 2 : 0);
}

void readMetadata(const uint64_t *metadata, unsigned selector, unsigned bits, bool ordered,
                  std::span<const float> values, std::span<uint8_t> columns) {
  constexpr unsigned rows = 16;
  const Sparsity sparsity = Sparsity::of(bits, ordered);
  const unsigned terms = columns.size() / rows;
  const unsigned groups = terms / sparsity.kept;
  const unsigned firstLane = selector * (groups / 4);
  // A lane has four groups of two rows for the wide types, and eight of one for the narrow.
  const bool wide = bits >= 16;
  for (unsigned row = 0; row < rows; ++row) {
    for (unsigned group = 0; group < groups; ++group) {
      const unsigned lane = row % 8 * 4 + firstLane + (wide ? group / 4 : row / 8 + group / 8 * 2);
      const unsigned field = wide ? row / 8 * 4 + group % 4 : group % 8;
      sparsity.place(values.subspan(row * terms), columns.subspan(row * terms), group,
                     metadata[lane] >> 4 * field, lane);
    }
  }
}

} // namespace irscope::emulator
