// The instructions that move fragments: `ldmatrix` and its kin, `wmma.load` and `wmma.store`.

#include "replay/run/emulator/instructions/MemoryPort.h"
#include "replay/run/emulator/instructions/Squares.h"
#include "replay/run/emulator/instructions/WholeWarp.h"

namespace irscope::emulator {
namespace {

/// A matrix as it lies in memory, with no gaps between its lines.
class TileBits {
public:
  explicit TileBits(unsigned elementBits) : elementBits_(elementBits) {}

  std::byte *data() { return bytes_.data(); }

  /// The bits above the element are those of its neighbours.
  uint64_t operator()(unsigned position) const {
    const unsigned bit = position * elementBits_;
    return valueAt<uint64_t>(&bytes_[bit / 8]) >> bit % 8;
  }

  /// Once for each position.
  void put(unsigned position, uint64_t value) {
    const unsigned bit = position * elementBits_;
    value = value << bit % 8 | valueAt<uint64_t>(&bytes_[bit / 8]);
    std::memcpy(&bytes_[bit / 8], &value, sizeof value);
  }

private:
  unsigned elementBits_;
  std::array<std::byte, 1024 + sizeof(uint64_t)> bytes_{};
};

/// Where a matrix's lines lie: each at one lane's address, or for `wmma` a stride apart. The last
/// two are by lane too, and each line holds 16 elements of that many bits and then padding.
enum class Lines : uint8_t { ByLane, Strided, OfFourBits = 4, OfSixBits = 6 };

/// Packed elements each go to the low bits of a byte.
INLINED inline void copyLine(std::byte *to, const std::byte *from, size_t bytes, uint8_t lines) {
  if (lines < static_cast<uint8_t>(Lines::OfFourBits))
    return copyFew(to, from, bytes);
  const unsigned bits = lines;
  for (unsigned index = 0; index < bytes; ++index)
    to[index] = static_cast<std::byte>(
        valueAt<uint16_t>(from + (index * bits / 8)) >> index * bits % 8 & lowBits(bits));
}

/// Calls `visit(port, lane, address, offset in the tile, bytes)` for each line.
template <typename Visit>
void forEachLine(Warp &warp, const Instruction &instruction, const MatrixOperation &operation,
                 unsigned elementBits, Access access, Visit visit) {
  const unsigned bytes = operation.n * elementBits / 8;
  MemoryPort port(warp, instruction, access, bytes, std::min(bytes, 16U));
  const bool strided = instruction.modes.variant == static_cast<uint8_t>(Lines::Strided);
  const auto strideOf = [&](unsigned lane) {
    return static_cast<int64_t>(static_cast<int32_t>(warp.lanes(instruction.in[1])[lane]));
  };
  for (unsigned lane = 1; strided && lane < warpSize; ++lane)
    if (port.address(lane) != port.address(0) || strideOf(lane) != strideOf(0))
      Warp::fault(lane, "all lanes must give the same address and stride, but lane 0 gives others");

  for (unsigned line = 0; line < operation.m; ++line) {
    const uint64_t address =
        strided ? port.address(0) + line * strideOf(0) * elementBits / 8 : port.address(line);
    visit(port, line, address, line * bytes, bytes);
    const Space space = port.region().space;
    if (space != Space::Shared && (space != Space::Global || !strided))
      Warp::fault(line, fmt::format("this matrix cannot lie in {} memory", ptx::nameOf(space)));
  }
}

/// The short way for four squares of halves in shared memory, with no undefined bits.
INLINED inline bool loadFourSquares(Warp &warp, const Instruction &instruction,
                                    const Fragment &fragment) {
  constexpr size_t lineBytes = 16;
  Offsets offsets;
  const auto [memory, space] = findTogether<lineBytes>(warp, instruction, Access::Read, offsets);
  if (memory == nullptr || space != Space::Shared ||
      !readSharedTogether<lineBytes>(warp, instruction, memory, offsets))
    return false;
  std::array<std::byte, warpSize * lineBytes> lines;
  for (unsigned lane = 0; lane < warpSize; ++lane)
    std::memcpy(&lines[lane * lineBytes], memory + offsets[lane], lineBytes);
  packSquares<uint16_t, uint16_t>(warp, fragment, lines.data(), std::identity());
  return true;
}

void load(Warp &warp, const Instruction &instruction, LaneMask members) {
  const MatrixOperation &operation = matricesOf(warp, instruction, members);
  const Fragment &fragment = operation.d;
  if (instruction.modes.variant == static_cast<uint8_t>(Lines::ByLane) &&
      fragment.elementBits == 16 && operation.m == warpSize &&
      withWideVectors([&]() INLINED { return loadFourSquares(warp, instruction, fragment); }))
    return;
  TileBits values(fragment.elementBits);
  std::optional<TileBits> undefined;
  Taint::Source source;
  forEachLine(warp, instruction, operation, fragment.elementBits, Access::Read,
              [&](MemoryPort &port, unsigned lane, uint64_t address, size_t offset, size_t bytes) {
                const Payload line = port.read(lane, address);
                copyLine(values.data() + offset, line.data, bytes, instruction.modes.variant);
                if (line.undefined == nullptr)
                  return;
                if (!undefined) {
                  undefined.emplace(fragment.elementBits);
                  source = line.source;
                }
                copyLine(undefined->data() + offset, line.undefined, bytes,
                         instruction.modes.variant);
              });
  if (fragment.elementBits == 16)
    packSquares<uint16_t, uint16_t>(warp, fragment, values.data(), std::identity());
  else
    pack(warp, fragment, std::cref(values));

  if (!undefined && warp.taint() == nullptr)
    return;
  for (size_t index = 0; index < fragment.registers.size(); ++index)
    for (unsigned lane = 0; lane < warpSize; ++lane)
      warp.startTaint().mark(
          fragment.registers[index], lane,
          {undefined ? packRegister(fragment, index, lane, std::cref(*undefined)) : 0, source});
}

TileBits gathered(Warp &warp, const Fragment &fragment) {
  TileBits values(fragment.elementBits);
  unpack(warp, fragment, [&](unsigned position, uint64_t bits) { values.put(position, bits); });
  return values;
}

void store(Warp &warp, const Instruction &instruction, LaneMask members) {
  const MatrixOperation &operation = matricesOf(warp, instruction, members);
  const Fragment &fragment = operation.a;
  TileBits values = gathered(warp, fragment);
  TileBits undefined(fragment.elementBits);
  Taint::Source source;
  for (size_t index = 0; warp.taint() != nullptr && index < fragment.registers.size(); ++index) {
    for (unsigned lane = 0; lane < warpSize; ++lane) {
      const Taint::Mark mark = warp.taint()->markOf(fragment.registers[index], lane);
      unpackRegister(fragment, index, lane, mark.bits,
                     [&](unsigned position, uint64_t bits) { undefined.put(position, bits); });
      if (mark.bits != 0)
        source = mark.source;
    }
  }
  forEachLine(warp, instruction, operation, fragment.elementBits, Access::Write,
              [&](MemoryPort &port, unsigned lane, uint64_t address, size_t offset, size_t) {
                port.write(lane, address,
                           {values.data() + offset, undefined.data() + offset, source});
              });
}

void move(Warp &warp, const Instruction &instruction, LaneMask members) {
  const MatrixOperation &operation = matricesOf(warp, instruction, members);
  const TileBits values = gathered(warp, operation.a);
  pack(warp, operation.d, std::cref(values));
}

/// Of the first two operands, one is the address and the other holds `fragment`.
void emitTransfer(StatementDecoder &decoder, bool stores, Lines lines, MatrixOperation operation,
                  Fragment fragment, size_t registers, Slot stride) {
  const unsigned lineBytes = operation.n * fragment.elementBits / 8;
  if (stores)
    bindSources(decoder, 1, operation.a = std::move(fragment));
  else
    bindDestinations(decoder, 0, operation.d = std::move(fragment), registers);
  decoder.modes().variant = static_cast<uint8_t>(lines);
  Instruction &instruction = emitAccess(decoder, stores ? store : load,
                                        decoder.memory(stores ? 0 : 1), stores ? lineBytes : 0);
  instruction.in[1] = stride;
  attachMatrices(decoder, instruction, std::move(operation));
}

/// `count` matrices of 8 by 8 halves, one to a register.
Fragment squares(unsigned count, bool transposed) {
  return layOut(matrixElement("b16"),
                transposed ? Tile{8, 8 * count, 1, 8} : Tile{8 * count, 8, 8, 1});
}

unsigned matrixCount(const StatementDecoder &decoder) {
  return decoder.has("x4") ? 4 : decoder.has("x2") ? 2 : 1;
}

template <bool stores> void decodeSquares(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  const unsigned count = matrixCount(decoder);
  emitTransfer(decoder, stores, Lines::ByLane, {.m = 8 * count, .n = 8},
               squares(count, decoder.has("trans")), 0, zeroSlot);
}

/// Matrices of `lines` lines of 16 bytes. A group of four lanes shares a line, or with `.trans` a
/// column.
template <bool stores, unsigned lines> void decodeBytes(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  const unsigned all = lines * matrixCount(decoder);
  const MatrixElement &byte = matrixElement("u8");
  const Lines packing = decoder.has("b4x16_p64")   ? Lines::OfFourBits
                        : decoder.has("b6x16_p32") ? Lines::OfSixBits
                                                   : Lines::ByLane;
  emitTransfer(decoder, stores, packing, {.m = all, .n = 16},
               decoder.has("trans") ? layOut(byte, {16, all, 1, 16}, lines / 4)
                                    : layOut(byte, {all, 16, 16, 1}),
               0, zeroSlot);
}

void decodeMove(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  MatrixOperation operation{.a = squares(1, false), .d = squares(1, true)};
  bindSources(decoder, 1, operation.a);
  bindDestinations(decoder, 0, operation.d);
  attachMatrices(decoder, decoder.emit(move, decoder.sink()), std::move(operation));
}

/// `wmma.load.a {registers}, [address] {, stride}` and `wmma.store.d [address], {registers} ...`.
void decodeStrided(StatementDecoder &decoder) {
  const bool strided = decoder.operandCount() > 2;
  decoder.expectOperands(strided ? 3 : 2);
  const std::vector<const MatrixElement *> named = elementsNamed(decoder);
  const bool accumulator = decoder.has("c") || decoder.has("d");
  if (named.size() != 1 || decoder.has("row") == decoder.has("col") ||
      (accumulator ? !isListed(named[0]->name, "f16 f32 f64 s32") : named[0]->mmaShapes.empty()))
    StatementDecoder::refuse("expected one layout, and one type that this matrix can have");
  const MatrixElement &element = *named[0];
  const MatrixShape shape = shapeAmong(decoder, element.wmmaShapes);

  // B is laid out as its transpose.
  const unsigned rows = decoder.has("b") ? shape.n : shape.m;
  const unsigned columns = accumulator ? shape.n : shape.k;
  const bool byRows = decoder.has("row") != decoder.has("b");
  const Tile tile{rows, columns, byRows ? columns : 1, byRows ? 1 : rows};
  const unsigned lineLength = byRows ? columns : rows;
  if (element.bits < 8 && !byRows)
    StatementDecoder::refuse("with fewer than 8 bits, A must be `.row` and B `.col`");
  emitTransfer(decoder, decoder.has("store"), Lines::Strided,
               {.m = rows * columns / lineLength, .n = lineLength},
               layOut(element, tile, accumulator ? accumulatorRun : 0),
               accumulator ? 0 : wmmaOperandRegisters(element),
               strided ? decoder.source(2) : decoder.constant(lineLength));
}

} // namespace

std::span<const InstructionRow> matrixMemoryInstructions() {
  using namespace types;
  constexpr std::string_view squareOptions = "x1 x2 x4 trans shared shared::cta";
  constexpr std::string_view ofEightLines = "x1 x2 x4 shared shared::cta";
  constexpr std::string_view ofSixteenLines = "x1 x2 shared shared::cta";
  constexpr TypeSet b8 = typeSet(Type::B8);
  constexpr std::string_view wmma = "aligned row col global shared shared::cta Shape Element";
  static const InstructionRow rows[] = {
      {"ldmatrix.sync.aligned.m8n8", squareOptions, b16, {decodeSquares<false>}},
      {"stmatrix.sync.aligned.m8n8", squareOptions, b16, {decodeSquares<true>}},
      {"ldmatrix.sync.aligned.m16n16.trans", ofSixteenLines, b8, {decodeBytes<false, 16>}},
      {"ldmatrix.sync.aligned.m16n16.trans.b8x16.b4x16_p64",
       ofSixteenLines,
       none,
       {decodeBytes<false, 16>}},
      {"ldmatrix.sync.aligned.m16n16.trans.b8x16.b6x16_p32",
       ofSixteenLines,
       none,
       {decodeBytes<false, 16>}},
      {"ldmatrix.sync.aligned.m8n16.b8x16.b4x16_p64", ofEightLines, none, {decodeBytes<false, 8>}},
      {"ldmatrix.sync.aligned.m8n16.b8x16.b6x16_p32", ofEightLines, none, {decodeBytes<false, 8>}},
      {"stmatrix.sync.aligned.m16n8.trans", ofEightLines, b8, {decodeBytes<true, 8>}},
      {"movmatrix.sync.aligned.m8n8.trans", "", b16, {decodeMove}},
      {"wmma.load.a.sync", wmma, any, {decodeStrided}},
      {"wmma.load.b.sync", wmma, any, {decodeStrided}},
      {"wmma.load.c.sync", wmma, any, {decodeStrided}},
      {"wmma.store.d.sync", wmma, any, {decodeStrided}},
  };
  return rows;
}

} // namespace irscope::emulator
