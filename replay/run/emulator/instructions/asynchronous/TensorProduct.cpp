// `tcgen05.mma`.

#include "replay/run/emulator/instructions/FloatFormat.h"
#include "replay/run/emulator/instructions/Matrix.h"
#include "replay/run/emulator/instructions/Sparsity.h"
#include "replay/run/emulator/instructions/asynchronous/ProductDescriptor.h"
#include "replay/run/emulator/instructions/asynchronous/TensorOperation.h"

namespace irscope::emulator {
namespace {

using Address = TensorMemory::Address;
using Word = TensorMemory::Word;

/// What a statement says beyond its operands. It lies in Instruction::target.
struct ProductOptions {
  uint32_t kind : 4;
  uint32_t sparse : 4;
  uint32_t blocks : 4;
  uint32_t aInTensorMemory : 4;
  /// For each row and column, or zero.
  uint32_t scales : 8;
  /// The sums are halved so often first.
  uint32_t halvings : 8;
};

enum : uint8_t {
  Sums,
  MatrixA,
  MatrixB,
  Descriptor,
  KeepsSums,
  ScalesOfA,
  ScalesOfB,
  Metadata,
  FirstLaneMask
};

/// One `tcgen05.mma`. Each block has its own rows of A and D, and its share of the columns of B.
class Product : TensorOperation {
public:
  Product(Warp &warp, const Instruction &instruction, unsigned lane)
      : TensorOperation(warp, instruction, lane), instruction_(instruction),
        options_(std::bit_cast<ProductOptions>(instruction.target)),
        descriptor_(valueOr(readProductDescriptor(operand(Descriptor),
                                                  static_cast<ProductKind>(options_.kind),
                                                  options_.blocks, options_.sparse != 0),
                            lane)) {}

  void run();

private:
  /// The part of D that one quarter of a block's tensor memory computes from one block's B.
  struct Part {
    unsigned rank;
    /// Within the block.
    unsigned firstRow, rows;
    /// Where it lies, from the address of D.
    unsigned lane, column;
  };

  uint64_t operand(size_t index) { return operandOf(user.warp, instruction_, index, user.lane); }
  Word read(const Part &part, Address address) {
    return state.tensorMemories[part.rank].read(user, address);
  }
  Taint::Source source() const { return {instruction_.origin, Taint::Source::tensorMemory}; }
  Factor readA(const Part &part);
  void readMetadata(const Part &part, Factor &a);
  std::vector<float> readScales(const Part &part, size_t address, unsigned byte, unsigned firstLine,
                                Factor &factor);
  bool isDisabled(const Part &part, unsigned lane);
  uint32_t halved(uint32_t sum) const;
  void compute(const Part &part, Factor b);

  const Instruction &instruction_;
  ProductOptions options_;
  ProductDescriptor descriptor_;
};

void Product::run() {
  const unsigned blocks = options_.blocks;
  const unsigned first = firstBlock(user.warp, user.lane, blocks);
  const unsigned rows = descriptor_.m / blocks;
  const unsigned columns = descriptor_.n / blocks;
  // With 64 rows, one block uses half the lanes of each quarter. In a pair, the upper two quarters
  // take the second half of the columns instead.
  const bool folded = blocks == 2 && rows == 64;
  const unsigned partRows = folded ? quarterLanes : rows / quarters;
  if (const unsigned lane = Address::from(operand(Sums)).lane;
      lane != 0 && lane != quarterLanes - partRows)
    Warp::fault(user.lane,
                fmt::format("the accumulator cannot begin at lane {} of tensor memory", lane));

  const SharedMatrix matrixB =
      valueOr(readMatrixDescriptor(operand(MatrixB), descriptor_.b.transposed), user.lane);
  for (unsigned share = 0; share < blocks; ++share) {
    Factor b(Factor::B, descriptor_.b.type, columns, descriptor_.b.negated, descriptor_.sparse);
    matrixB.read(port, first + share, 0, b);
    for (unsigned rank = first; rank < first + blocks; ++rank)
      for (unsigned quarter = 0; quarter < quarters; ++quarter)
        if (!folded || quarter / 2 == share)
          compute({rank, quarter * partRows % rows, partRows, quarter * quarterLanes,
                   folded ? 0 : share * columns},
                  b);
  }
}

Factor Product::readA(const Part &part) {
  const FactorType &type = descriptor_.a.type;
  Factor a(Factor::A, type, part.rows, descriptor_.a.negated, descriptor_.sparse);
  if (options_.aInTensorMemory == 0) {
    valueOr(readMatrixDescriptor(operand(MatrixA), descriptor_.a.transposed), user.lane)
        .read(port, part.rank, part.firstRow, a);
    return a;
  }
  // What is padded in shared memory has a byte to each element here, with an fp4 in its middle.
  const unsigned width = 8 * chunkBytes / type.perChunk;
  const unsigned skipped = width == 8 && type.bits == 4 ? 2 : 0;
  const Address base = Address::from(operand(MatrixA)).plus(part.lane, 0);
  for (unsigned row = 0; row < part.rows; ++row) {
    for (unsigned k = 0; k < a.k(); ++k) {
      const Word word = read(part, base.plus(row, k * width / 32));
      const unsigned shift = k * width % 32 + skipped;
      a.set(row, k, word.bits >> shift);
      if ((word.undefined >> shift & lowBits(type.bits)) != 0)
        a.setUndefined(row, source());
    }
  }
  return a;
}

void Product::readMetadata(const Part &part, Factor &a) {
  const unsigned width = 8 * chunkBytes / a.type().perChunk;
  const Sparsity sparsity = Sparsity::of(width);
  const Address base = Address::from(operand(Metadata)).plus(part.lane, descriptor_.selector);
  // A word has four groups of two rows for the wide types, and eight of one for the narrow.
  const bool wide = width >= 16;
  for (unsigned row = 0; row < part.rows; ++row) {
    for (unsigned group = 0; group < a.k() / sparsity.kept; ++group) {
      const Word word =
          read(part, wide ? base.plus((row & ~8U) + group / 4 * 8, 0) : base.plus(row, group / 8));
      const unsigned shift = 4 * (wide ? row / 8 % 2 * 4 + group % 4 : group % 8);
      if ((word.undefined >> shift & 15) != 0)
        a.setUndefined(row, source());
      else
        sparsity.place(a.values().subspan(row * a.k()), a.columns().subspan(row * a.k()), group,
                       word.bits >> shift, user.lane);
    }
  }
}

// Each quarter has its own copy of the scales, with those of 32 lines to a column.
std::vector<float> Product::readScales(const Part &part, size_t address, unsigned byte,
                                       unsigned firstLine, Factor &factor) {
  if (byte + options_.scales > sizeof(uint32_t) ||
      (options_.scales != 0 && byte % options_.scales != 0))
    Warp::fault(user.lane, fmt::format("{} scales cannot begin at byte {} of a word",
                                       unsigned{options_.scales}, byte));
  std::vector<float> scales;
  // CUTLASS leaves the number of the byte in the top two bits of the address.
  const Address base = Address::from(operand(address) & lowBits(30)).plus(part.lane, 0);
  for (unsigned line = 0; options_.scales != 0 && line < factor.lines(); ++line) {
    const Word word =
        read(part, base.plus((firstLine + line) % quarterLanes, (firstLine + line) / quarterLanes));
    for (unsigned index = 0; index < options_.scales; ++index)
      scales.push_back(scaleValue(descriptor_.scaleFormat, word.bits >> 8 * (byte + index)));
    if ((word.undefined >> 8 * byte & lowBits(8 * options_.scales)) != 0)
      factor.setUndefined(line, source());
  }
  return scales;
}

bool Product::isDisabled(const Part &part, unsigned lane) {
  const size_t mask = FirstLaneMask + part.rank % options_.blocks * quarters + lane / quarterLanes;
  return mask < user.warp.program().inputsOf(instruction_).size() &&
         (operand(mask) >> lane % quarterLanes & 1) != 0;
}

uint32_t Product::halved(uint32_t sum) const {
  const int exponent = -static_cast<int>(options_.halvings);
  return exponent == 0 ? sum
         : descriptor_.accumulator == Type::F16
             ? floatToHalf(std::ldexp(halfToFloat(sum), exponent))
             : toBits(std::ldexp(fromBits<float>(sum), exponent));
}

void Product::compute(const Part &part, Factor b) {
  Factor a = readA(part);
  if (descriptor_.sparse)
    readMetadata(part, a);
  const std::vector<float> aScales =
      readScales(part, ScalesOfA, descriptor_.a.scaleByte, part.firstRow, a);
  const std::vector<float> bScales =
      readScales(part, ScalesOfB, descriptor_.b.scaleByte, part.column, b);
  const Address base = Address::from(operand(Sums)).plus(part.lane, part.column);
  const unsigned n = b.lines();
  const auto used = static_cast<uint32_t>(lowBits(ptx::bitsOf(descriptor_.accumulator)));

  std::vector<uint32_t> sums(part.rows * n);
  std::vector<uint8_t> undefined(sums.size());
  const bool keepsSums = (operand(KeepsSums) & 1) != 0;
  for (unsigned column = 0; keepsSums && column < n; ++column) {
    for (unsigned row = 0; row < part.rows; ++row) {
      const Word word = read(part, base.plus(row, column));
      sums[row * n + column] = halved(word.bits);
      undefined[row * n + column] = (word.undefined & used) != 0;
    }
  }
  addProduct({.architecture = productArchitecture(user.warp),
              .instruction = ProductInstruction::Tcgen05,
              .accumulator = descriptor_.accumulator,
              .aScales = aScales,
              .bScales = bScales,
              .scaleFormat = descriptor_.scaleFormat},
             a, b, descriptor_.saturates, sums);

  TensorMemory &memory = state.tensorMemories[part.rank];
  for (unsigned row = 0; row < part.rows; ++row) {
    if (isDisabled(part, base.lane + row))
      continue;
    for (unsigned column = 0; column < n; ++column) {
      const bool unknown =
          undefined[row * n + column] != 0 || a.undefined(row) || b.undefined(column);
      memory.write(user, base.plus(row, column),
                   {sums[row * n + column], unknown ? ~uint32_t{0} : ~used});
    }
  }
  user.warp.spend(sums.size() / warpSize);
}

void multiply(Warp &warp, const Instruction &instruction, LaneMask mask) {
  warp.inTurn(mask, [&](unsigned lane) { Product(warp, instruction, lane).run(); });
}

/// `op [d], a, b, {[metadata],} descriptor, {[scales of A], [scales of B], | lane masks,} keeps
/// sums {, halvings}`.
void decodeProduct(StatementDecoder &decoder) {
  using Kind = ptx::Operand::Kind;
  constexpr std::string_view kinds[] = {"kind::f16",      "kind::tf32", "kind::f8f6f4",  "kind::i8",
                                        "kind::mxf8f6f4", "kind::mxf4", "kind::mxf4nvf4"};
  const auto *named =
      std::ranges::find_if(kinds, [&](std::string_view kind) { return decoder.has(kind); });
  const auto kind = static_cast<ProductKind>(named - kinds);
  const bool scaled = kind >= ProductKind::Mxf8f6f4;
  if (named == std::end(kinds) || scaled != decoder.has("block_scale"))
    StatementDecoder::refuse("the emulator lacks this kind of product");
  const bool fourScales = decoder.has("scale_vec::4X") || decoder.has("block16");
  const bool sparse = decoder.has("sp");
  ProductOptions options{.kind = static_cast<uint32_t>(kind),
                         .sparse = sparse,
                         .blocks = blocksOf(decoder),
                         .aInTensorMemory = decoder.operand(1).kind == Kind::Address,
                         .scales = !scaled                         ? 0U
                                   : kind == ProductKind::Mxf8f6f4 ? 1U
                                   : fourScales                    ? 4U
                                                                   : 2U};

  const size_t descriptor = sparse ? 4 : 3;
  const bool masked = decoder.operand(descriptor + 1).kind == Kind::Vector;
  const size_t keepsSums = descriptor + (scaled ? 3 : masked ? 2 : 1);
  if (decoder.operandCount() > keepsSums + 1) {
    decoder.expectOperands(keepsSums + 2);
    options.halvings = decoder.operand(keepsSums + 1).value % 16;
  }
  const auto address = [&](size_t index) { return addressIn(decoder, index, Space::Generic); };
  const auto value = [&](size_t index, Type type) {
    return decoder.source(decoder.operand(index), type);
  };
  std::vector<Slot> operands{address(0),
                             options.aInTensorMemory != 0 ? address(1) : value(1, Type::B64),
                             value(2, Type::B64),
                             value(descriptor, Type::B32),
                             value(keepsSums, Type::Pred),
                             scaled ? address(descriptor + 1) : zeroSlot,
                             scaled ? address(descriptor + 2) : zeroSlot,
                             sparse ? address(3) : zeroSlot};
  if (masked)
    for (const ptx::Operand &mask : decoder.elements(descriptor + 1, quarters * options.blocks))
      operands.push_back(decoder.source(mask, Type::B32));
  emitAsynchronous(decoder, multiply, std::move(operands)).target =
      std::bit_cast<uint32_t>(options);
}

} // namespace

std::span<const InstructionRow> tensorProductInstructions() {
  using namespace types;
  static const InstructionRow rows[] = {
      // A collector only lets the hardware keep A, which must not change meanwhile.
      {"tcgen05.mma",
       "sp cta_group::* kind::* block_scale scale_vec::* block16 block32 collector::a::*",
       none,
       {decodeProduct}},
  };
  return rows;
}

} // namespace irscope::emulator
