// `mma`, `mma.sp` and `wmma.mma`: D = A * B + C.

#include "replay/run/emulator/instructions/BlockScales.h"
#include "replay/run/emulator/instructions/FloatFormat.h"
#include "replay/run/emulator/instructions/Sparsity.h"
#include "replay/run/emulator/instructions/Squares.h"

#include <cmath>

namespace irscope::emulator {
namespace {

/// In Modes::variant.
enum Option : uint8_t {
  Sparse = 1,
  OrderedMetadata = 2,
  DifferingBits = 4,
  Wmma = 8,
  Ue4m3Scales = 16,
};

/// Row-major. Doubles hold every integer element and sum exactly, and floats all that tensor cores
/// take.
template <typename T> using Matrix = std::array<T, 16 * 256>;
/// For each element of a sparse A, the column that it stands in.
using Columns = std::array<uint8_t, 16 * 64>;

void readMatrix(Warp &warp, const Fragment &fragment, Matrix<double> &matrix) {
  if (fragment.type == Type::F64)
    unpack(warp, fragment,
           [&](unsigned position, uint64_t bits) { matrix[position] = fromBits<double>(bits); });
  else
    unpack(warp, fragment, [&](unsigned position, uint64_t bits) {
      matrix[position] =
          static_cast<int64_t>(extend(bits, fragment.elementBits, ptx::isSigned(fragment.type)));
    });
}

void readMatrix(Warp &warp, const Fragment &fragment, Matrix<float> &matrix) {
  const auto convertWith = [&]<typename Bits>(Bits /*type*/, auto convert) {
    withWideVectors([&]() INLINED { unpackSquares<Bits>(warp, fragment, matrix.data(), convert); });
  };
  if (fragment.type == Type::F16)
    convertWith(uint16_t(), [](uint16_t bits) INLINED { return halfToFloat(bits); });
  else if (fragment.type == Type::Bf16)
    convertWith(uint16_t(), [](uint32_t bits) INLINED { return std::bit_cast<float>(bits << 16); });
  else if (const std::optional<FactorFormat> format = fragment.element->format)
    unpack(warp, fragment, [&](unsigned position, uint64_t bits) {
      matrix[position] = factorValue(*format, bits >> fragment.element->padding);
    });
  else
    convertWith(uint32_t(), [](uint32_t bits) INLINED { return std::bit_cast<float>(bits); });
}

/// `in` holds the metadata and the selector.
void readMetadata(Warp &warp, const Instruction &instruction, const MatrixOperation &operation,
                  Columns &columns) {
  std::vector<float> nonZero(operation.m * operation.k / 2);
  unpack(warp, operation.a,
         [&](unsigned position, uint64_t bits) { nonZero[position] = bits != 0; });
  emulator::readMetadata(warp.lanes(instruction.in[0]), *warp.lanes(instruction.in[1]),
                         operation.a.elementBits,
                         (instruction.modes.variant & OrderedMetadata) != 0, nonZero,
                         {columns.data(), nonZero.size()});
}

/// `columns` is null for a dense A.
template <typename Step>
void accumulate(const MatrixOperation &operation, const Matrix<double> &a, const Columns *columns,
                const Matrix<double> &b, Matrix<double> &sums, Step step) {
  const unsigned n = operation.n;
  const unsigned terms = columns != nullptr ? operation.k / 2 : operation.k;
  for (unsigned row = 0; row < operation.m; ++row) {
    for (unsigned first = 0; first < n; first += 8) {
      std::array<double, 8> sum;
      std::copy_n(&sums[row * n + first], sum.size(), sum.begin());
      for (unsigned term = 0; term < terms; ++term) {
        const unsigned k = columns != nullptr ? (*columns)[row * terms + term] : term;
        for (unsigned index = 0; index < sum.size(); ++index)
          sum[index] = step(a[row * terms + term], b[k * n + first + index], sum[index]);
      }
      std::ranges::copy(sum, &sums[row * n + first]);
    }
  }
}

/// Of integers, bits or f64, whose results PTX defines.
void multiplyExactly(Warp &warp, const Instruction &instruction, LaneMask members) {
  const MatrixOperation &operation = matricesOf(warp, instruction, members);
  Matrix<double> a;
  Matrix<double> b;
  Matrix<double> sums;
  readMatrix(warp, operation.a, a);
  readMatrix(warp, operation.b, b);
  readMatrix(warp, operation.c, sums);
  Columns columns;
  const bool sparse = (instruction.modes.variant & Sparse) != 0;
  if (sparse)
    readMetadata(warp, instruction, operation, columns);

  const auto sumWith = [&](auto step) {
    accumulate(operation, a, sparse ? &columns : nullptr, b, sums, step);
  };
  if (operation.a.type == Type::F64) {
    const RoundingScope rounding(instruction.modes.rounding);
    sumWith([](double x, double y, double sum) { return std::fma(x, y, sum); });
  } else if ((instruction.modes.variant & DifferingBits) != 0) {
    sumWith([](double x, double y, double sum) { return sum + (x != y); });
  } else {
    sumWith([](double x, double y, double sum) { return sum + x * y; });
  }
  if (operation.d.type == Type::F64)
    pack(warp, operation.d, [&](unsigned position) { return toBits(sums[position]); });
  else
    pack(warp, operation.d, [&](unsigned position) -> uint64_t {
      const auto value = static_cast<int64_t>(sums[position]);
      return instruction.modes.saturateFinite ? saturated(value, Type::S32) : value;
    });
}

void multiplyFloats(Warp &warp, const Instruction &instruction, LaneMask members) {
  const MatrixOperation &operation = matricesOf(warp, instruction, members);
  const uint8_t options = instruction.modes.variant;
  alignas(64) Matrix<float> a;
  alignas(64) Matrix<float> b;
  alignas(64) Matrix<float> sums;
  readMatrix(warp, operation.a, a);
  readMatrix(warp, operation.b, b);
  readMatrix(warp, operation.c, sums);
  FloatProduct product{
      .architecture = productArchitecture(warp),
      .instruction = (options & Wmma) != 0 ? ProductInstruction::Wmma : ProductInstruction::Mma,
      .aFormat = operation.a.element->format.value_or(FactorFormat()),
      .bFormat = operation.b.element->format.value_or(FactorFormat()),
      // Where C and D differ, ptxas sums in f32 and converts.
      .accumulator = operation.c.type == operation.d.type ? operation.d.type : Type::F32,
      .m = operation.m,
      .n = operation.n,
      .k = operation.k,
      .scaleFormat = (options & Ue4m3Scales) != 0 ? ScaleFormat::Ue4m3 : ScaleFormat::Ue8m0};
  const size_t inA = operation.m * operation.k / ((options & Sparse) != 0 ? 2 : 1);
  const size_t inB = size_t{operation.k} * operation.n;
  const size_t inSums = size_t{operation.m} * operation.n;
  Columns columns;
  if ((options & Sparse) != 0) {
    readMetadata(warp, instruction, operation, columns);
    product.columns = {columns.data(), inA};
  }
  ScaleValues aScales;
  ScaleValues bScales;
  if (operation.scaleCount != 0)
    readScales(warp, operation, product, aScales, bScales);

  for (unsigned batch = 0; batch < operation.batches; ++batch) {
    product.a = {&a[batch * inA], inA};
    product.b = {&b[batch * inB], inB};
    accumulateProduct(product, {&sums[batch * inSums], inSums});
  }
  withWideVectors([&]() INLINED {
    if (operation.d.type == Type::F16)
      packSquares<uint16_t, float>(warp, operation.d, sums.data(),
                                   [](float sum) INLINED { return floatToHalf(sum); });
    else
      packSquares<uint32_t, float>(warp, operation.d, sums.data(),
                                   [](float sum) INLINED { return toBits(sum); });
  });
}

struct Elements {
  const MatrixElement &d, &a, &b, &c;
};

Elements elementsOf(const StatementDecoder &decoder) {
  std::vector<const MatrixElement *> named = elementsNamed(decoder);
  // `wmma` leaves out the type of A and B where it is f16.
  if (named.size() == 2 && decoder.has("mma"))
    named.insert(named.begin() + 1, 2, &matrixElement("f16"));
  if (named.size() != 4)
    StatementDecoder::refuse("expected the types of D, A, B and C");
  for (const MatrixElement *&element : named)
    if (element->name == "e2m1" && packsFactors(decoder))
      element = &matrixElement("packed e2m1");
  const Elements elements{*named[0], *named[1], *named[2], *named[3]};
  const auto needsKind = [](const MatrixElement &element) {
    return element.format >= FactorFormat::E3m2;
  };
  const bool inBytes = decoder.has("kind::f8f6f4") || decoder.has("kind::mxf8f6f4");
  const bool fitsKind = packsFactors(decoder) ? elements.a.format && elements.a.bits == 4
                        : inBytes             ? elements.a.format && elements.a.bits == 8
                                              : !needsKind(elements.a) && !needsKind(elements.b);
  if (!fitsKind || elements.a.bits != elements.b.bits ||
      elements.a.accumulators != elements.b.accumulators ||
      !isListed(elements.c.name, elements.a.accumulators) ||
      !isListed(elements.d.name, elements.a.accumulators) ||
      (elements.a.bits == 1) != decoder.has("popc") ||
      (decoder.has("satfinite") && ptx::isFloat(elements.d.type)))
    StatementDecoder::refuse("the emulator lacks a product of these types");
  return elements;
}

std::vector<std::string_view> layoutsOf(const StatementDecoder &decoder) {
  std::vector<std::string_view> layouts;
  for (const std::string_view modifier : decoder.modifiers())
    if (modifier == "row" || modifier == "col")
      layouts.push_back(modifier);
  if (layouts.size() != 2)
    StatementDecoder::refuse("expected the layouts of A and B");
  return layouts;
}

MatrixOperation productOf(const Elements &elements, const MatrixShape &shape, bool sparse) {
  const auto [name, m, n, k] = shape;
  const unsigned terms = sparse ? k / 2 : k;
  return {.a = layOut(elements.a, {m, terms, terms, 1}),
          .b = layOut(elements.b, {n, k, 1, n}),
          .c = layOut(elements.c, {m, n, n, 1}, accumulatorRun),
          .d = layOut(elements.d, {m, n, n, 1}, accumulatorRun),
          .m = m,
          .n = n,
          .k = k};
}

/// `mma.m8n8k4` on f16, from Volta, is four products. Lanes 4i to 4i+3 hold the first half of the
/// i-th, and those 16 further on the second. `position` takes one of these four lanes and an
/// element.
template <typename Position>
Fragment voltaFragment(const MatrixElement &element, unsigned count, unsigned halfStep,
                       Position position) {
  Fragment fragment{.type = element.type, .elementBits = element.bits, .element = &element};
  for (unsigned lane = 0; lane < warpSize; ++lane)
    fragment.lanePositions[lane] =
        lane / 4 % 4 * 8 * count + lane / 16 * halfStep + position(lane % 4, 0);
  for (unsigned index = 0; index < count; ++index)
    fragment.elementPositions.push_back(position(0, index));
  return fragment;
}

MatrixOperation voltaProduct(const Elements &elements, bool aByRows, bool bByRows) {
  const auto accumulator = [](const MatrixElement &element) {
    return voltaFragment(element, 8, 32, [&](unsigned lane, unsigned i) {
      return element.bits == 16 ? 8 * lane + i : 8 * ((lane & 1) + (i & 2)) + (lane & 2) + (i & 5);
    });
  };
  const auto inA = [&](unsigned lane, unsigned i) { return aByRows ? 4 * lane + i : 4 * i + lane; };
  const auto inB = [&](unsigned lane, unsigned i) { return bByRows ? 8 * lane + i : 8 * i + lane; };
  return {.a = voltaFragment(elements.a, 4, 16, inA),
          .b = voltaFragment(elements.b, 4, 4, inB),
          .c = accumulator(elements.c),
          .d = accumulator(elements.d),
          .m = 8,
          .n = 8,
          .k = 4,
          .batches = 4};
}

void emitProduct(StatementDecoder &decoder, MatrixOperation operation, size_t operandRegisters,
                 std::initializer_list<Slot> further = {}) {
  bindDestinations(decoder, 0, operation.d);
  bindSources(decoder, 1, operation.a, operandRegisters);
  bindSources(decoder, 2, operation.b, operandRegisters);
  bindSources(decoder, 3, operation.c);
  bindScales(decoder, operation);
  decoder.modes().variant |=
      (decoder.has("xor") ? DifferingBits : 0) | (decoder.has("ue4m3") ? Ue4m3Scales : 0);
  const Handler multiply = operation.a.element->format ? multiplyFloats : multiplyExactly;
  attachMatrices(decoder, decoder.emit(multiply, decoder.sink(), further), std::move(operation));
}

void expectRowsTimesColumns(const StatementDecoder &decoder) {
  if (layoutsOf(decoder) != std::vector<std::string_view>{"row", "col"})
    StatementDecoder::refuse("this shape needs `.row.col`");
}

void decodeDense(StatementDecoder &decoder) {
  decoder.expectOperands(4 + scaleOperandCount(decoder));
  const Elements elements = elementsOf(decoder);
  const MatrixShape shape = shapeAmong(decoder, elements.a.mmaShapes);
  if (shape.name == "m8n8k4" && elements.a.type == Type::F16) {
    const std::vector<std::string_view> layouts = layoutsOf(decoder);
    return emitProduct(decoder, voltaProduct(elements, layouts[0] == "row", layouts[1] == "row"),
                       0);
  }
  expectRowsTimesColumns(decoder);
  emitProduct(decoder, productOf(elements, shape, false), 0);
}

void decodeSparse(StatementDecoder &decoder) {
  decoder.expectOperands(6 + scaleOperandCount(decoder));
  expectRowsTimesColumns(decoder);
  const Elements elements = elementsOf(decoder);
  const MatrixShape shape = shapeAmong(decoder, elements.a.sparseShapes);
  // Of the 16 fields of metadata in a group of four lanes, a row has one for each chunk.
  const unsigned chunks = shape.k / (elements.a.bits == 32 ? 2 : elements.a.bits == 4 ? 8 : 4);
  const ptx::Operand &selector = decoder.operand(5);
  if (selector.kind != ptx::Operand::Kind::Integer || selector.value >= 16 / chunks)
    StatementDecoder::refuse(
        fmt::format("the sparsity selector must be a number below {}", 16 / chunks));
  decoder.modes().variant = decoder.has("sp") ? Sparse : Sparse | OrderedMetadata;
  emitProduct(decoder, productOf(elements, shape, true), 0,
              {decoder.source(decoder.operand(4), Type::B32), decoder.constant(selector.value)});
}

// A fragment has one layout, however its matrix lay in memory.
void decodeWmma(StatementDecoder &decoder) {
  decoder.expectOperands(4);
  const Elements elements = elementsOf(decoder);
  decoder.modes().variant = Wmma;
  emitProduct(decoder, productOf(elements, shapeAmong(decoder, elements.a.wmmaShapes), false),
              wmmaOperandRegisters(elements.a));
}

} // namespace

std::span<const InstructionRow> matrixProductInstructions() {
  using namespace types;
  constexpr std::string_view options =
      "aligned row col satfinite and xor popc Rounding Shape Element Types";
  constexpr std::string_view kinds =
      "aligned row col Shape Element Types e3m2 e2m3 e2m1 kind::f8f6f4 kind::mxf8f6f4 kind::mxf4 "
      "kind::mxf4nvf4 block_scale scale_vec::* ue8m0 ue4m3";
  static const InstructionRow rows[] = {
      {"mma.sync", options, any, {decodeDense}},
      {"mma.sp.sync", options, any, {decodeSparse}},
      {"mma.sp::ordered_metadata.sync", options, any, {decodeSparse}},
      {"mma.sync", kinds, any, {decodeDense}},
      {"mma.sp::ordered_metadata.sync", kinds, any, {decodeSparse}},
      {"wmma.mma.sync", options, any, {decodeWmma}},
  };
  return rows;
}

} // namespace irscope::emulator
