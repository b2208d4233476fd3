#include "replay/run/emulator/instructions/WarpWide.h"

#include "replay/run/emulator/instructions/Combine.h"
#include "replay/run/emulator/instructions/Extreme.h"

namespace irscope::emulator {
namespace {

// Lanes may meet from different statements, so each has operands of its own.
uint64_t input(Warp &warp, unsigned lane, size_t index) {
  return warp.lanes(warp.waitingAt(lane).in[index])[lane];
}

void output(Warp &warp, unsigned lane, uint64_t value, bool predicate = false) {
  const Instruction &own = warp.waitingAt(lane);
  warp.lanes(own.out[0])[lane] = value;
  warp.lanes(own.out[1])[lane] = predicate;
}

/// Each member's first operand, read before any result is written. The other lanes hold poison.
std::array<uint64_t, warpSize> offered(Warp &warp, LaneMask members) {
  std::array<uint64_t, warpSize> values;
  values.fill(~uint64_t{0});
  forLanes(members, [&](unsigned lane) { values[lane] = input(warp, lane, 0); });
  return values;
}

enum class Shuffle { Up, Down, Butterfly, Index };

/// None where it is out of range.
std::optional<unsigned> sourceLane(Shuffle kind, int lane, uint64_t selector, uint64_t c) {
  const int b = selector & 31;
  const int segment = c >> 8 & 31;
  const int bound = (lane & segment) | (c & 31 & ~segment);
  const int from = kind == Shuffle::Up          ? lane - b
                   : kind == Shuffle::Down      ? lane + b
                   : kind == Shuffle::Butterfly ? lane ^ b
                                                : (lane & segment) | (b & ~segment);
  const bool inRange = kind == Shuffle::Up ? from >= bound : from <= bound;
  return inRange ? std::optional<unsigned>(from) : std::nullopt;
}

template <Shuffle kind> void shuffle(Warp &warp, const Instruction &, LaneMask members) {
  const std::array<uint64_t, warpSize> values = offered(warp, members);
  forLanes(members, [&](unsigned lane) {
    const std::optional<unsigned> from =
        sourceLane(kind, static_cast<int>(lane), input(warp, lane, 1), input(warp, lane, 2));
    output(warp, lane, values[from.value_or(lane)], from.has_value());
  });
}

enum class Vote { Ballot, All, Any, Uniform };

template <Vote kind> void vote(Warp &warp, const Instruction &, LaneMask members) {
  LaneMask ayes = 0;
  forLanes(members, [&](unsigned lane) { ayes |= (input(warp, lane, 0) & 1) << lane; });
  const uint64_t result = kind == Vote::Ballot ? ayes
                          : kind == Vote::All  ? ayes == members
                          : kind == Vote::Any  ? ayes != 0
                                               : ayes == 0 || ayes == members;
  forLanes(members, [&](unsigned lane) { output(warp, lane, result); });
}

template <bool all> void match(Warp &warp, const Instruction &instruction, LaneMask members) {
  const std::array<uint64_t, warpSize> values = offered(warp, members);
  forLanes(members, [&](unsigned lane) {
    LaneMask same = 0;
    forLanes(members, [&](unsigned other) {
      if (extend(values[lane] ^ values[other], instruction.modes.type) == 0)
        same |= laneBit(other);
    });
    output(warp, lane, all && same != members ? 0 : same, same == members);
  });
}

void reduce(Warp &warp, const Instruction &instruction, LaneMask members) {
  uint64_t total = input(warp, std::countr_zero(members), 0);
  // A float meets itself too, so that one alone loses its sign or its NaN's payload.
  forLanes(ptx::isFloat(instruction.modes.type) ? members : members & (members - 1),
           [&](unsigned lane) {
             total = instruction.scalar({total, input(warp, lane, 0)}, instruction.modes);
           });
  forLanes(members, [&](unsigned lane) { output(warp, lane, total); });
}

void elect(Warp &warp, const Instruction & /*instruction*/, LaneMask members) {
  const unsigned leader = std::countr_zero(members);
  forLanes(members, [&](unsigned lane) { output(warp, lane, leader, lane == leader); });
}

void meet(Warp & /*warp*/, const Instruction & /*instruction*/, LaneMask /*members*/) {}

void activeMask(Warp &warp, const Instruction &instruction, LaneMask mask) {
  forLanes(mask, [&](unsigned lane) { warp.lanes(instruction.out[0])[lane] = mask; });
}

/// `op d|p, sources..., membermask`.
template <bool hasResult = true> void decodeWarpSync(StatementDecoder &decoder) {
  const Semantics &semantics = decoder.row().semantics;
  const size_t first = hasResult ? 1 : 0;
  decoder.expectOperands(first + semantics.sources + 1);
  std::array<Slot, 5> in{};
  for (unsigned index = 0; index < semantics.sources; ++index)
    in[index] = decoder.source(first + index);
  in[memberMaskInput] = decoder.source(decoder.operand(first + semantics.sources), Type::B32);
  const std::array<Slot, 2> out =
      hasResult ? decoder.destinationPair(0) : std::array{decoder.sink(), decoder.sink()};

  Instruction &instruction = decoder.emit(Control::WarpSync);
  instruction.in = in;
  instruction.out = {out[0], out[1]};
  instruction.handler = semantics.handler;
  instruction.scalar = semantics.scalar;
}

Semantics together(unsigned sources, Handler handler, Scalar combiner = nullptr) {
  return {decodeWarpSync, sources, handler, combiner};
}

void decodeFloatReduction(StatementDecoder &decoder) {
  decoder.modes().variant = extremeVariant(decoder);
  decodeWarpSync(decoder);
}

template <FloatFunction choose>
constexpr Semantics floatReduction{decodeFloatReduction, 1, reduce, onFloats<extreme<choose>>};

/// The emulator has registers for all, so the lanes only meet.
void decodeRegisterLimit(StatementDecoder &decoder) {
  decoder.expectOperands(1);
  const ptx::Operand &count = decoder.operand(0);
  if (count.kind != ptx::Operand::Kind::Integer || count.value < 24 || count.value > 256 ||
      count.value % 8 != 0)
    StatementDecoder::refuse("the count of registers must be a multiple of 8 from 24 to 256");
  emitForWarp(decoder, meet);
}

/// `bar {d,} barrier {, count} {, predicate}`.
template <BarrierKind kind> void decodeBarrier(StatementDecoder &decoder) {
  constexpr bool reduces = kind != BarrierKind::Sync && kind != BarrierKind::Arrive;
  constexpr size_t first = reduces ? 1 : 0;
  constexpr size_t leastOperands = reduces ? 3 : 1;
  const bool counted = kind == BarrierKind::Arrive || decoder.operandCount() > leastOperands;
  decoder.expectOperands(leastOperands + counted);
  decoder.modes().variant = static_cast<uint8_t>(kind);
  decoder.modes().aligned = decoder.has("aligned") || decoder.row().name.starts_with("bar.");
  const auto number = [&](size_t index) {
    return decoder.source(decoder.operand(index), Type::U32);
  };
  const Slot out = reduces ? decoder.destination(0) : decoder.sink();
  decoder
      .emit(Control::Barrier, {number(first), counted ? number(first + 1) : zeroSlot,
                               reduces ? number(decoder.operandCount() - 1) : zeroSlot})
      .out[0] = out;
}

} // namespace

unsigned shuffleSource(const Instruction &instruction, unsigned lane, uint64_t b, uint64_t c) {
  using enum Shuffle;
  const Shuffle kind = instruction.handler == shuffle<Up>          ? Up
                       : instruction.handler == shuffle<Down>      ? Down
                       : instruction.handler == shuffle<Butterfly> ? Butterfly
                                                                   : Index;
  return sourceLane(kind, static_cast<int>(lane), b, c).value_or(lane);
}

Instruction &emitForWarp(StatementDecoder &decoder, Handler handler) {
  const Slot members = decoder.constant(allLanes);
  Instruction &instruction = decoder.emit(handler, decoder.sink());
  instruction.control = Control::WarpSync;
  instruction.in[memberMaskInput] = members;
  return instruction;
}

Instruction &emitWaitForWarp(StatementDecoder &decoder, Handler handler) {
  emitForWarp(decoder, meet);
  Instruction &instruction = decoder.emit(handler, decoder.sink());
  instruction.control = Control::Wait;
  return instruction;
}

std::span<const InstructionRow> warpInstructions() {
  using namespace types;
  static const InstructionRow rows[] = {
      {"shfl.sync.up", "", b32, together(3, shuffle<Shuffle::Up>)},
      {"shfl.sync.down", "", b32, together(3, shuffle<Shuffle::Down>)},
      {"shfl.sync.bfly", "", b32, together(3, shuffle<Shuffle::Butterfly>)},
      {"shfl.sync.idx", "", b32, together(3, shuffle<Shuffle::Index>)},
      {"vote.sync.ballot", "", b32, together(1, vote<Vote::Ballot>)},
      {"vote.sync.all", "", pred, together(1, vote<Vote::All>)},
      {"vote.sync.any", "", pred, together(1, vote<Vote::Any>)},
      {"vote.sync.uni", "", pred, together(1, vote<Vote::Uniform>)},
      {"match.any.sync", "", b32 | b64, together(1, match<false>)},
      {"match.all.sync", "", b32 | b64, together(1, match<true>)},
      {"redux.sync.add", "", u32 | s32, together(1, reduce, combine::sum)},
      {"redux.sync.min", "", u32 | s32, together(1, reduce, combine::minimum)},
      {"redux.sync.max", "", u32 | s32, together(1, reduce, combine::maximum)},
      {"redux.sync.min", "abs NaN", f32, floatReduction<floatMinimum>},
      {"redux.sync.max", "abs NaN", f32, floatReduction<floatMaximum>},
      {"redux.sync.and", "", b32, together(1, reduce, combine::bitwise<andBits>)},
      {"redux.sync.or", "", b32, together(1, reduce, combine::bitwise<orBits>)},
      {"redux.sync.xor", "", b32, together(1, reduce, combine::bitwise<xorBits>)},
      {"elect.sync", "", none, together(0, elect)},
      {"activemask", "", b32, {decodePlain, 0, activeMask}},
      {"bar.warp.sync", "", none, {decodeWarpSync<false>, 0, meet}},
      {"setmaxnreg.sync.aligned", "inc dec", u32, {decodeRegisterLimit}},

      {"bar.sync", "cta", none, {decodeBarrier<BarrierKind::Sync>}},
      {"bar.arrive", "cta", none, {decodeBarrier<BarrierKind::Arrive>}},
      {"bar.red.popc", "cta", u32, {decodeBarrier<BarrierKind::Count>}},
      {"bar.red.and", "cta", pred, {decodeBarrier<BarrierKind::And>}},
      {"bar.red.or", "cta", pred, {decodeBarrier<BarrierKind::Or>}},
      {"barrier.sync", "cta aligned", none, {decodeBarrier<BarrierKind::Sync>}},
      {"barrier.arrive", "cta aligned", none, {decodeBarrier<BarrierKind::Arrive>}},
      {"barrier.red.popc", "cta aligned", u32, {decodeBarrier<BarrierKind::Count>}},
      {"barrier.red.and", "cta aligned", pred, {decodeBarrier<BarrierKind::And>}},
      {"barrier.red.or", "cta aligned", pred, {decodeBarrier<BarrierKind::Or>}},
  };
  return rows;
}

} // namespace irscope::emulator
