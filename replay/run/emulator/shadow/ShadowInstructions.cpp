// The pseudo-instructions of Source and Target bundles. docs/internals/instrumentation.md lists
// them.

#include "replay/run/emulator/instructions/MemoryPort.h"

namespace irscope::emulator {
namespace {

using shadow::Cause;

constexpr uint64_t slotLimit = 1 << 20;

/// The exponent and the quiet bit.
uint64_t bitsOfEveryNan(Type type) {
  switch (type) {
  case Type::F16:
    return 0x7e00;
  case Type::Bf16:
    return 0x7fc0;
  case Type::F32:
    return 0x7fc00000;
  default:
    return uint64_t{0x7ff8} << 48;
  }
}

/// One lane's run of one instruction.
struct Step {
  Warp &warp;
  WarpShadow &shadow;
  const Instruction &instruction;
  unsigned lane;

  uint64_t in(size_t index) const { return warp.lanes(instruction.in[index])[lane]; }
  Cause causeIn(size_t index) const {
    return static_cast<Cause>(in(index)) & ~(cellBits | shadow::deadFlag);
  }
  uint64_t &out(size_t index) const { return warp.lanes(instruction.out[index])[lane]; }
  WarpShadow::Thread &thread() const { return shadow.thread(lane); }

  /// Of an access with an operand in brackets.
  uint64_t address() const { return in(0) + instruction.offset; }
  ShadowCells word() const {
    return shadow.cells(lane, instruction.modes.space, address(),
                        ptx::bytesOf(instruction.modes.type));
  }
  ShadowCells range(uint64_t bytes) const {
    const ShadowCells cells = shadow.cells(lane, Space::Generic, in(0), bytes);
    warp.spend(stepsFor::copying(cells.size_bytes()));
    return cells;
  }

  /// Whether the word is a float that is a NaN, whatever these bits hold.
  bool holdsNan(uint64_t undefined) const {
    const Type type = instruction.modes.type;
    const Result<Warp::Region> region =
        warp.regionAt(lane, instruction.modes.space, address(), Access::Read);
    if (!region)
      return false;
    const std::span<std::byte> rest =
        region->window.bytes.subspan(address() - region->window.address);
    uint64_t bits = 0;
    std::memcpy(&bits, rest.data(), std::min<size_t>(rest.size(), ptx::bytesOf(type)));
    return (~(bits & ~undefined) & bitsOfEveryNan(type)) == 0;
  }
};

template <void (*run)(const Step &)>
void forEach(Warp &warp, const Instruction &instruction, LaneMask mask) {
  if (warp.shadow() == nullptr)
    throw LaneFailure{{ErrorKind::Unsupported, "only a Source or Target bundle has a shadow"}};
  forLanes(mask, [&](unsigned lane) { run({warp, *warp.shadow(), instruction, lane}); });
}

/// Checks mostly pass, which one look at all lanes can tell.
template <void (*run)(const Step &), uint64_t bits>
void forEachUnlessZero(Warp &warp, const Instruction &instruction, LaneMask mask) {
  uint64_t any = 0;
  for (const uint64_t word : std::span(warp.lanes(instruction.in[0]), warp.program().lanes))
    any |= word;
  if ((any & bits) != 0)
    forEach<run>(warp, instruction, mask);
}

void load(const Step &step) {
  const ShadowCells cells = step.word();
  Cause cause = causeOf(cells);
  uint64_t mask = 0;
  if (cause != 0) {
    bool isAllPoison = true;
    for (size_t index = 0; index < cells.size(); ++index) {
      mask |= uint64_t{cells[index] & cellBits} << 8 * index;
      isAllPoison &= (cells[index] & shadow::poisonFlag) != 0;
    }
    // LLVM itself copies members as one integer, as if poison in one did not spoil the others.
    if (!isAllPoison && !step.shadow.memory().isSource())
      cause &= ~shadow::poisonFlag;
    if ((cause & shadow::poisonFlag) != 0)
      mask = ~uint64_t{0};
    else if (ptx::isFloat(step.instruction.modes.type) && step.holdsNan(mask))
      cause = 0;
  }
  step.out(0) = cause;
  step.out(1) = mask;
}

void store(const Step &step) {
  const Type type = step.instruction.modes.type;
  Cause cause = step.causeIn(1);
  uint64_t mask = step.in(2) & lowBits(8 * ptx::bytesOf(type));
  if (cause == 0) {
    if (mask == 0 || !ptx::isFloat(type) || !step.holdsNan(0))
      return;
    cause = shadow::nanBits;
    mask = ~bitsOfEveryNan(type);
  }
  for (ShadowCell &cell : step.word()) {
    cell = (mask & cellBits) == 0 ? 0 : cause | (mask & cellBits);
    mask >>= 8;
  }
}

void fill(const Step &step) {
  const Cause cause = static_cast<Cause>(step.in(2)) & ~cellBits;
  std::ranges::fill(step.range(step.in(1)), cause == 0 ? 0 : cause | (step.in(3) & cellBits));
}

void save(const Step &step) {
  const ShadowCells cells = step.range(step.in(1));
  step.thread().saved.assign(cells.begin(), cells.end());
}

void restore(const Step &step) {
  const std::vector<ShadowCell> &saved = step.thread().saved;
  copyCells(saved, step.range(saved.size()));
}

void put(const Step &step) {
  std::vector<WarpShadow::Passed> &slots = step.thread().slots;
  const uint64_t slot = step.in(0) % slotLimit;
  slots.resize(std::max<size_t>(slots.size(), slot + 1));
  slots[slot] = {step.causeIn(1), step.in(2)};
}

void take(const Step &step) {
  std::vector<WarpShadow::Passed> &slots = step.thread().slots;
  const uint64_t slot = step.in(0) % slotLimit;
  const auto [cause, mask] =
      slot < slots.size() ? std::exchange(slots[slot], {}) : WarpShadow::Passed();
  step.out(0) = cause;
  step.out(1) = mask;
}

void drop(const Step &step) {
  step.thread().slots.clear();
}

void findParameter(const Step &step) {
  step.out(0) = WarpShadow::addressOfParameter(static_cast<uint32_t>(step.in(0)));
}

void open(const Step &step) {
  step.shadow.openLanes |= laneBit(step.lane);
  step.thread().given = step.causeIn(0);
  step.thread().read = 0;
}

void close(const Step &step) {
  step.shadow.openLanes &= ~laneBit(step.lane);
  step.out(0) = step.thread().read;
}

void spread(Warp &warp, const Instruction &instruction, LaneMask mask) {
  Cause worst = 0;
  forLanes(mask, [&](unsigned lane) {
    worst = std::max(worst, static_cast<Cause>(warp.lanes(instruction.in[0])[lane]));
  });
  forLanes(mask, [&](unsigned lane) { warp.lanes(instruction.out[0])[lane] = worst; });
}

void check(const Step &step) {
  const ShadowMemory &memory = step.shadow.memory();
  if (const Cause cause = step.causeIn(0); cause != 0) [[unlikely]]
    throw LaneFailure{memory.misuse(memory.textOf(step.causeIn(1)), cause), step.lane,
                      LaneFailure::Cause::Undefined};
}

void failIf(const Step &step) {
  if ((step.in(0) & 1) != 0) [[unlikely]]
    WarpShadow::fail(step.lane, step.shadow.memory().textOf(step.causeIn(1)));
}

void checkBounds(const Step &step) {
  const uint64_t bytes = step.in(1);
  const uint64_t size = step.in(3);
  if (bytes != 0 && (bytes > size || step.in(0) - step.in(2) > size - bytes)) [[unlikely]]
    WarpShadow::fail(step.lane, step.shadow.memory().textOf(step.causeIn(4)));
}

/// With a type in the statement, the first source is an address in brackets.
template <size_t results> void decode(StatementDecoder &decoder) {
  const Semantics &semantics = decoder.row().semantics;
  decoder.expectOperands(results + semantics.sources);
  std::array<Slot, 5> in{};
  MemoryOperand address;
  for (size_t index = 0; index < semantics.sources; ++index) {
    if (index == 0 && decoder.modes().type != Type::None) {
      address = decoder.memory(results);
      in[0] = address.base;
    } else {
      in[index] = decoder.source(decoder.operand(results + index), Type::B64);
    }
  }
  std::array<Slot, 4> out{decoder.sink(), decoder.sink(), decoder.sink(), decoder.sink()};
  for (size_t index = 0; index != results; ++index)
    out[index] = decoder.destination(index);
  Instruction &instruction = decoder.emit(semantics.handler, out[0]);
  instruction.in = in;
  instruction.out = out;
  instruction.offset = address.offset;
  instruction.modes.space = address.space;
}

InstructionRow row(std::string_view name, Semantics semantics, TypeSet words = types::none) {
  return {name, "Space", words, semantics};
}

} // namespace

std::span<const InstructionRow> shadowInstructions() {
  using namespace types;
  constexpr TypeSet words = bits | f16 | f32 | f64 | typeSet(Type::B8, Type::Bf16);
  static const InstructionRow rows[] = {
      row("shadow.ld", {decode<2>, 1, forEach<load>}, words),
      row("shadow.st", {decode<0>, 3, forEach<store>}, words),
      row("shadow.fill", {decode<0>, 4, forEach<fill>}),
      row("shadow.save", {decode<0>, 2, forEach<save>}),
      row("shadow.restore", {decode<0>, 1, forEach<restore>}),
      row("shadow.put", {decode<0>, 3, forEach<put>}),
      row("shadow.take", {decode<2>, 1, forEach<take>}),
      row("shadow.drop", {decode<0>, 0, forEach<drop>}),
      row("shadow.parameter", {decode<1>, 1, forEach<findParameter>}),
      row("shadow.open", {decode<0>, 1, forEach<open>}),
      row("shadow.close", {decode<1>, 0, forEach<close>}),
      row("shadow.spread", {decode<1>, 1, spread}),
      row("shadow.check", {decode<0>, 2, forEachUnlessZero<check, UINT32_MAX>}),
      row("shadow.fail", {decode<0>, 2, forEachUnlessZero<failIf, 1>}),
      row("shadow.bounds", {decode<0>, 5, forEach<checkBounds>}),
  };
  return rows;
}

} // namespace irscope::emulator
