// The `tcgen05` instructions that allocate tensor memory, and move between it and registers.

#include "replay/run/emulator/instructions/Combine.h"
#include "replay/run/emulator/instructions/Extreme.h"
#include "replay/run/emulator/instructions/Matrix.h"
#include "replay/run/emulator/instructions/asynchronous/AsynchronousPort.h"

namespace irscope::emulator {
namespace {

using Address = TensorMemory::Address;

TensorMemory &memoryOf(Warp &warp) {
  return warp.asynchronous().tensorMemories[warp.rank()];
}

// With `.cta_group::2` both blocks of a pair allocate alike, so each gets the same columns.
void allocate(Warp &warp, const Instruction &instruction, LaneMask members) {
  matricesOf(warp, instruction, members);
  TensorMemory &memory = memoryOf(warp);
  if (const Instruction *gaveUp = memory.gaveUp())
    Warp::fault(0, fmt::format("the block may allocate no tensor memory since {}",
                               describe(warp.program().origins[gaveUp->origin])));
  const uint32_t column = memory.allocate(instruction, *warp.lanes(instruction.in[1]));
  MemoryPort port(warp, instruction, Access::Write, sizeof column, sizeof column);
  port.write(0, port.address(0), {reinterpret_cast<const std::byte *>(&column)});
}

void decodeAllocate(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  const Slot columns = decoder.source(1);
  Instruction &instruction = emitAccess(decoder, allocate, decoder.memory(0), sizeof(uint32_t));
  instruction.in[1] = columns;
  attachMatrices(decoder, instruction, {});
}

void release(Warp &warp, const Instruction &instruction, LaneMask members) {
  matricesOf(warp, instruction, members);
  memoryOf(warp).release(warp, *warp.lanes(instruction.in[0]), *warp.lanes(instruction.in[1]));
}

/// Emits a step of the whole warp on the tensor memory whose address is in `in[0]`.
Instruction &emitOnTensorMemory(StatementDecoder &decoder, Handler handler, Slot address) {
  return emitAccess(decoder, handler, {.space = Space::Shared, .base = address, .narrow = true}, 0);
}

void decodeRelease(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  const Slot columns = decoder.source(1);
  Instruction &instruction = emitOnTensorMemory(decoder, release, decoder.source(0));
  instruction.in[1] = columns;
  attachMatrices(decoder, instruction, {});
}

void giveUpAllocating(Warp &warp, const Instruction &instruction, LaneMask /*members*/) {
  memoryOf(warp).giveUpAllocating(instruction);
}

/// One run of a load or a store. A position in its fragment is a lane and a column.
class Transfer {
public:
  static constexpr unsigned laneStep = 2 * TensorMemory::columnCount;

  Transfer(Warp &warp, const Instruction &instruction, Queue queue, unsigned lanes)
      : memory(memoryOf(warp)),
        user{warp, 0,
             warp.shared().order().touch(WarpQueues::agentOf(warp.number(), queue), instruction)} {
    const uint64_t *addresses = warp.lanes(instruction.in[0]);
    for (unsigned lane = 1; lane < warpSize; ++lane)
      if (static_cast<uint32_t>(addresses[lane] ^ addresses[0]) != 0)
        Warp::fault(lane, "all lanes must give the same address, but lane 0 gives another");
    base_ = Address::from(addresses[0]);
    const unsigned first = warp.numberInBlock() % 4 * warpSize;
    if (base_.lane < first || base_.lane + lanes > first + warpSize)
      Warp::fault(
          0, fmt::format("this warp reaches only the lanes {} to {} of tensor memory, not {} to {}",
                         first, first + warpSize - 1, base_.lane, base_.lane + lanes - 1));
  }

  Address addressOf(unsigned position) const {
    return base_.plus(position / laneStep, position % laneStep);
  }

  TensorMemory &memory;
  const TensorMemory::User user;

private:
  Address base_;
};

// Its registers may be used at once: the hardware waits for them.
void load(Warp &warp, const Instruction &instruction, LaneMask members) {
  const MatrixOperation &operation = matricesOf(warp, instruction, members);
  const Transfer transfer(warp, instruction, Queue::TensorLoads, operation.m);
  const auto wordAt = [&](unsigned position) {
    return transfer.memory.read(transfer.user, transfer.addressOf(position));
  };
  uint32_t anyUndefined = 0;
  pack(warp, operation.d, [&](unsigned position) {
    const TensorMemory::Word word = wordAt(position);
    anyUndefined |= word.undefined & lowBits(operation.d.elementBits);
    return word.bits;
  });
  if (anyUndefined == 0 && warp.taint() == nullptr)
    return;
  for (size_t index = 0; index < operation.d.registers.size(); ++index)
    for (unsigned lane = 0; lane < warpSize; ++lane)
      warp.startTaint().mark(
          operation.d.registers[index], lane,
          {packRegister(operation.d, index, lane,
                        [&](unsigned position) { return wordAt(position).undefined; }),
           {instruction.origin, Taint::Source::tensorMemory}});
}

void store(Warp &warp, const Instruction &instruction, LaneMask members) {
  const MatrixOperation &operation = matricesOf(warp, instruction, members);
  const Fragment &fragment = operation.a;
  const Transfer transfer(warp, instruction, Queue::TensorStores, operation.m);
  // PTX does not say what the other half of a word holds after an unpacking store.
  const auto unsaid = static_cast<uint32_t>(~lowBits(fragment.elementBits));
  for (size_t index = 0; index < fragment.registers.size(); ++index) {
    const Slot slot = fragment.registers[index];
    for (unsigned lane = 0; lane < warpSize; ++lane) {
      uint64_t undefined = warp.taint() != nullptr ? warp.taint()->markOf(slot, lane).bits : 0;
      unpackRegister(fragment, index, lane, warp.lanes(slot)[lane],
                     [&](unsigned position, uint32_t bits) {
                       transfer.memory.write(transfer.user, transfer.addressOf(position),
                                             {bits, static_cast<uint32_t>(undefined) | unsaid});
                       undefined >>= fragment.elementBits;
                     });
    }
  }
}

/// Where a thread's words lie, in lanes of tensor memory and in columns.
struct TransferShape {
  std::string_view name;
  unsigned lanes;
  /// For each repetition.
  unsigned columns;
  Address (*ofThread)(unsigned thread, unsigned halfColumns);
  std::vector<Address> ofRegisters;
};

const TransferShape &shapeOf(const StatementDecoder &decoder) {
  static const TransferShape shapes[] = {
      {"32x32b", 32, 1, [](unsigned thread, unsigned) { return Address{thread, 0}; }, {{0, 0}}},
      {"16x32bx2",
       16,
       1,
       [](unsigned thread, unsigned half) { return Address{thread % 16, thread / 16 * half}; },
       {{0, 0}}},
      {"16x64b",
       16,
       2,
       [](unsigned thread, unsigned) {
         return Address{thread / 4 + thread % 2 * 8, thread / 2 % 2};
       },
       {{0, 0}}},
      {"16x128b",
       16,
       4,
       [](unsigned thread, unsigned) { return Address{thread / 4, thread % 4}; },
       {{0, 0}, {8, 0}}},
      {"16x256b",
       16,
       8,
       [](unsigned thread, unsigned) { return Address{thread / 4, thread % 4 * 2}; },
       {{0, 0}, {0, 1}, {8, 0}, {8, 1}}},
  };
  for (const TransferShape &shape : shapes)
    if (decoder.has(shape.name))
      return shape;
  StatementDecoder::refuse("the emulator lacks this shape");
}

/// The second half of `.16x32bx2` lies as many columns on as `halfOperand` says.
Fragment fragmentOf(StatementDecoder &decoder, const TransferShape &shape, size_t halfOperand) {
  unsigned repetitions = 1;
  while (repetitions <= 128 && !decoder.has(fmt::format("x{}", repetitions)))
    repetitions *= 2;
  if (repetitions * shape.ofRegisters.size() > 128)
    StatementDecoder::refuse("expected a count, for up to 128 registers");
  const bool split = decoder.has("16x32bx2");
  const uint64_t half = split ? decoder.operand(halfOperand).value : 0;
  if (half >= TensorMemory::columnCount)
    StatementDecoder::refuse("the second half lies beyond tensor memory");

  // Packed, each word of a register is the low halves of two columns.
  const unsigned width = decoder.has("pack::16b") || decoder.has("unpack::16b") ? 2 : 1;
  Fragment fragment{.type = Type::U32, .elementBits = 32 / width};
  for (unsigned thread = 0; thread < warpSize; ++thread) {
    const Address at = shape.ofThread(thread, half);
    fragment.lanePositions[thread] = at.lane * Transfer::laneStep + at.column * (split ? 1 : width);
  }
  for (unsigned repetition = 0; repetition < repetitions; ++repetition)
    for (const Address &at : shape.ofRegisters)
      for (unsigned part = 0; part < width; ++part)
        fragment.elementPositions.push_back(
            at.lane * Transfer::laneStep + (repetition * shape.columns + at.column) * width + part);
  return fragment;
}

/// Each thread folds what it has loaded into one more register.
void emitReduction(StatementDecoder &decoder, std::span<const Slot> values) {
  const Scalar fold = decoder.modes().type != Type::F32 ? reductionNamed(decoder)
                      : decoder.has("min")              ? onFloats<extreme<floatMinimum>>
                                                        : onFloats<extreme<floatMaximum>>;
  decoder.modes().variant = extremeVariant(decoder);
  const Slot total = decoder.destination(decoder.elements(1, 1)[0]);
  for (size_t index = 0; index < values.size(); ++index)
    decoder.emit(fold, total, {index == 0 ? values[0] : total, values[index]});
}

/// `op registers, {their least or greatest,} [address] {, half}`.
void decodeLoad(StatementDecoder &decoder) {
  const size_t from = decoder.has("red") ? 2 : 1;
  decoder.expectOperands(from + (decoder.has("16x32bx2") ? 2 : 1));
  const TransferShape &shape = shapeOf(decoder);
  MatrixOperation operation{.d = fragmentOf(decoder, shape, from + 1), .m = shape.lanes};
  bindDestinations(decoder, 0, operation.d);
  const Slot address = addressIn(decoder, from, Space::Generic);
  attachMatrices(decoder, emitOnTensorMemory(decoder, load, address), operation);
  if (decoder.has("red"))
    emitReduction(decoder, operation.d.registers);
}

/// `op [address], {half,} registers`.
void decodeStore(StatementDecoder &decoder) {
  decoder.expectOperands(decoder.has("16x32bx2") ? 3 : 2);
  const TransferShape &shape = shapeOf(decoder);
  MatrixOperation operation{.a = fragmentOf(decoder, shape, 1), .m = shape.lanes};
  bindSources(decoder, decoder.operandCount() - 1, operation.a);
  const Slot address = addressIn(decoder, 0, Space::Generic);
  attachMatrices(decoder, emitOnTensorMemory(decoder, store, address), std::move(operation));
}

template <Queue queue>
void wait(Warp &warp, const Instruction & /*instruction*/, LaneMask /*members*/) {
  warp.asynchronous().queues.finishAll(warp.number(), queue);
}

} // namespace

std::span<const InstructionRow> tensorMemoryInstructions() {
  using namespace types;
  constexpr std::string_view group = "cta_group::1 cta_group::2 shared::cta";
  constexpr std::string_view reduced = "16x32bx2 32x32b x* abs NaN";
  static const InstructionRow rows[] = {
      {"tcgen05.alloc.sync.aligned", group, b32, {decodeAllocate}},
      {"tcgen05.dealloc.sync.aligned", group, b32, {decodeRelease}},
      {"tcgen05.relinquish_alloc_permit.sync.aligned",
       group,
       none,
       {decodeForWarp, 0, giveUpAllocating}},
      {"tcgen05.ld.sync.aligned", "16x* 32x32b x* pack::16b", b32, {decodeLoad}},
      {"tcgen05.ld.red.sync.aligned.min", reduced, f32 | u32 | s32, {decodeLoad}},
      {"tcgen05.ld.red.sync.aligned.max", reduced, f32 | u32 | s32, {decodeLoad}},
      {"tcgen05.st.sync.aligned", "16x* 32x32b x* unpack::16b", b32, {decodeStore}},
      {"tcgen05.wait::ld.sync.aligned", "", none, {decodeForWarp, 0, wait<Queue::TensorLoads>}},
      {"tcgen05.wait::st.sync.aligned", "", none, {decodeForWarp, 0, wait<Queue::TensorStores>}},
      // They hold back only the compiler, and real kernels go without them.
      {"tcgen05.fence::before_thread_sync", "", none, {decodeNothing}},
      {"tcgen05.fence::after_thread_sync", "", none, {decodeNothing}},
  };
  return rows;
}

} // namespace irscope::emulator
