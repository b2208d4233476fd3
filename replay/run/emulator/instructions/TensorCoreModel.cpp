// The parameters are those of Khattak and Mikaitis, "Accurate Models of NVIDIA Tensor Cores", and
// of Xie et al., "MMA-Sim". The rows for one instruction follow the code that ptxas makes of it.

#include "replay/run/emulator/instructions/TensorCoreModel.h"

#include <algorithm>
#include <optional>

namespace irscope::emulator {
namespace {

/// The room that a factor takes.
enum class Width : uint8_t { Word, Half, Byte, Nibble };

struct Row {
  Width width;
  unsigned leastArchitecture;
  TensorCoreModel model;
  std::optional<ProductInstruction> only;
};

using enum Width;
using enum ProductInstruction;

/// Below every product of two fp8 values.
constexpr int noFloor = 16;

/// The first that fits counts, and the last of each width fits all.
constexpr Row rows[] = {
    {Half, 90, {16, 25, 23, 7}},
    {Half, 75, {8, 24, 23, 6}},
    {Half, 0, {4, 23, 23, 5}},

    {Word, 90, {4, 25, 23, 7}, Wmma},
    {Word, 90, {8, 25, 23, 7}},
    {Word, 0, {4, 24, 23, 6}},

    {Byte, 120, {32, 25, 23, 7}, Mma},
    {Byte, 90, {16, 25, 23, 7, 1, true}, Mma},
    {Byte, 0, {16, 13, 13, noFloor}, Mma},
    {Byte, 0, {32, 13, 13, noFloor}, Wgmma},
    {Byte, 0, {32, 25, 23, 7}},

    {Nibble, 0, {96, 35, 23, 0, 16}},
};

Width widthOf(const FloatProduct &product) {
  switch (product.aFormat) {
  case FactorFormat::Tf32:
    return Word;
  case FactorFormat::F16:
  case FactorFormat::Bf16:
    return Half;
  default:
    // A row of A has 32 bytes.
    return product.a.size() / product.m > 32 ? Nibble : Byte;
  }
}

} // namespace

TensorCoreModel modelOf(const FloatProduct &product) {
  const Width width = widthOf(product);
  return std::ranges::find_if(rows,
                              [&](const Row &row) {
                                return row.width == width &&
                                       row.leastArchitecture <= product.architecture &&
                                       row.only.value_or(product.instruction) ==
                                           product.instruction;
                              })
      ->model;
}

} // namespace irscope::emulator
