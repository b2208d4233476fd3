// `jitter.bN d, bits, salt, site, limit, flips`, the pseudo-instruction of a Jitter bundle. It
// moves a float by one ULP, but neither to zero nor to the magnitude `limit`. With `flips`, a zero
// may change its sign.

#include "replay/run/emulator/instructions/Lanewise.h"
#include "replay/run/emulator/shadow/JitterNoise.h"

namespace irscope::emulator {
namespace {

void jitter(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const uint64_t seed = warp.monitor().jitterSeed;
  const unsigned width = 8 * ptx::bytesOf(instruction.modes.type);
  const uint64_t sign = uint64_t{1} << (width - 1);
  forLanes(mask, [&](unsigned lane) {
    const auto in = [&](size_t index) { return warp.lanes(instruction.in[index])[lane]; };
    uint64_t bits = in(0) & lowBits(width);
    const uint64_t random = jitterNoise({seed, in(2), in(1) & lowBits(width), bits});
    const uint64_t magnitude = bits & ~sign;
    const uint64_t moved = magnitude + (random % 3) - 1;
    if (seed != 0 && magnitude == 0)
      bits ^= (in(4) & random & 1) * sign;
    else if (seed != 0 && moved != 0 && std::max(moved, magnitude) < in(3))
      bits = (bits & sign) | moved;
    warp.lanes(instruction.out[0])[lane] = bits;
  });
}

void decodeJitter(StatementDecoder &decoder) {
  decoder.expectOperands(6);
  std::array<Slot, 5> in{};
  for (size_t index = 0; index < in.size(); ++index)
    in[index] = decoder.source(decoder.operand(1 + index), Type::B64);
  decoder.emit(jitter, decoder.destination(0)).in = in;
}

} // namespace

std::span<const InstructionRow> jitterInstructions() {
  static const InstructionRow rows[] = {{"jitter", "", types::bits, {decodeJitter}}};
  return rows;
}

} // namespace irscope::emulator
