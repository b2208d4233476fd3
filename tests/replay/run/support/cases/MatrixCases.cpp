// The matrix instructions, with fragments laid out by the formulas of the PTX ISA. Elements are
// small integers, so that every order of summing gives the same, except where rounding is the
// point.

#include "replay/bundle/BinaryFloat.h"
#include "tests/replay/run/support/StatementTable.h"
#include "tests/replay/run/support/cases/TensorCoreSums.h"

#include <algorithm>
#include <array>

namespace irscope::test {
namespace {

struct Element {
  std::string name;
  unsigned bits;
  std::optional<ElementType> floatType;
  /// Of a float of a byte or less, and the unused bits below it.
  std::optional<BinaryFloat> narrow;
  unsigned padding = 0;

  unsigned perRegister() const { return bits < 32 ? 32 / bits : 1; }
  uint64_t encode(int64_t value) const {
    if (narrow)
      return narrow->fromDouble(value) << padding;
    return floatType ? floatBits(*floatType, value) : value & ((uint64_t{1} << bits) - 1);
  }
  int64_t sample(uint64_t scattered) const {
    if (floatType || narrow || bits == 32)
      return static_cast<int64_t>(scattered % 9) - 4;
    return static_cast<int64_t>(scattered % (1 << bits)) - (name[0] == 's' ? 1 << (bits - 1) : 0);
  }
};

const Element f16{"f16", 16, ElementType::F16}, bf16{"bf16", 16, ElementType::BF16},
    tf32{"tf32", 32, ElementType::F32}, f32{"f32", 32, ElementType::F32},
    f64{"f64", 64, ElementType::F64}, s32{"s32", 32}, s8{"s8", 8}, u8{"u8", 8}, s4{"s4", 4},
    u4{"u4", 4}, b1{"b1", 1};
const Element e4m3{"e4m3", 8, {}, {{4, 3, false}}}, e5m2{"e5m2", 8, {}, {{5, 2}}},
    e3m2{"e3m2", 8, {}, {{3, 2, false}}}, e2m3{"e2m3", 8, {}, {{2, 3, false}}},
    e2m1{"e2m1", 8, {}, {{2, 1, false}}, 2}, packedE2m1{"e2m1", 4, {}, {{2, 1, false}}};

/// How a product is block-scaled: the scales of a row or a column, and the selectors.
struct Scaling {
  unsigned count = 0;
  unsigned aByte = 0, aLanes = 0, bByte = 0, bLanes = 0;
};

struct Form {
  unsigned m, n, k;
  Element a, b, sum;
  std::string options;
  /// The modifiers before the types.
  std::string kind;
  Scaling scaling;

  std::string shape() const { return fmt::format("m{}n{}k{}", m, n, k); }
  std::string types() const { return fmt::format("{0}.{1}.{2}.{0}", sum.name, a.name, b.name); }
};

struct Place {
  unsigned row, column;
};

using Matrix = std::function<int64_t(Place)>;
/// Where element i of a lane lies.
using Layout = std::function<Place(unsigned lane, unsigned i)>;

Matrix sampled(const Element &element, uint64_t seed) {
  return [=](Place at) { return element.sample(noise(seed, at.row * 1000 + at.column)); };
}

Matrix product(const Form &form, const Matrix &a, const Matrix &b, const Matrix &c) {
  return [=](Place at) {
    int64_t sum = c(at);
    for (unsigned k = 0; k < form.k; ++k) {
      const int64_t left = a({at.row, k});
      const int64_t right = b({k, at.column});
      sum += form.options.starts_with(".xor") ? left ^ right : left * right;
    }
    return form.options == ".satfinite" ? std::min<int64_t>(sum, INT32_MAX) : sum;
  };
}

StatementTable::PerThread registerOf(const Element &element, const Matrix &matrix,
                                     const Layout &layout, unsigned index) {
  return [=](unsigned lane) {
    uint64_t bits = 0;
    for (unsigned i = 0; i < element.perRegister(); ++i)
      bits |= element.encode(matrix(layout(lane, index * element.perRegister() + i)))
              << i * element.bits;
    return bits;
  };
}

std::string braced(const std::vector<std::string> &names) {
  std::string text;
  for (const std::string &name : names)
    text += (text.empty() ? "{" : ", ") + name;
  return text + "}";
}

std::vector<std::string> newRegisters(StatementTable &table, const Element &element,
                                      unsigned elements) {
  std::vector<std::string> names(elements / element.perRegister());
  for (std::string &name : names)
    name = table.newRegister(std::max(element.bits, 32U));
  return names;
}

/// `elements` is the count in each lane.
std::string fragment(StatementTable &table, const Element &element, unsigned elements,
                     const Matrix &matrix, const Layout &layout) {
  std::vector<std::string> names(elements / element.perRegister());
  for (unsigned index = 0; index < names.size(); ++index)
    names[index] =
        table.input(std::max(element.bits, 32U), registerOf(element, matrix, layout, index));
  return braced(names);
}

/// Runs `name d, rest;` and expects the fragment d.
void expectFragment(StatementTable &table, const std::string &name, const std::string &rest,
                    const Element &element, unsigned elements, const Matrix &matrix,
                    const Layout &layout) {
  const std::vector<std::string> names = newRegisters(table, element, elements);
  table.run(fmt::format("{} {}, {};", name, braced(names), rest));
  for (unsigned index = 0; index < names.size(); ++index)
    table.expect(names[index], std::max(element.bits, 32U),
                 registerOf(element, matrix, layout, index));
}

Place inAccumulator(unsigned lane, unsigned i) {
  return {lane / 4 + (i >= 2 ? 8 : 0), lane % 4 * 2 + (i & 1)};
}

Layout layoutOfA(const Element &element, unsigned m) {
  return [=](unsigned lane, unsigned i) -> Place {
    const unsigned group = lane / 4;
    const unsigned inGroup = lane % 4;
    if (m == 8)
      return {group, inGroup * element.perRegister() + i};
    const auto row = [&](unsigned bit) { return group + ((i & bit) != 0 ? 8 : 0); };
    switch (element.bits) {
    case 1:
      return {row(32), inGroup * 32 + (i & 31) + (i >= 64 ? 128 : 0)};
    case 4:
      return {row(8), inGroup * 8 + (i & 7) + (i >= 16 ? 32 : 0)};
    case 8:
      return {row(4), inGroup * 4 + (i & 3) + (i >= 8 ? 16 : 0)};
    case 16:
      return {row(2), inGroup * 2 + (i & 1) + (i >= 4 ? 8 : 0)};
    default:
      return {row(1), inGroup + i / 2 * 4};
    }
  };
}

Layout layoutOfB(const Element &element) {
  return [count = element.perRegister()](unsigned lane, unsigned i) -> Place {
    return {lane % 4 * count + i % count + i / count * 4 * count, lane / 4};
  };
}

/// 1, 2 or 4 for the k-th element of a line; 3 too where a scale has a fraction.
int64_t scaleOf(const Form &form, uint64_t seed, unsigned line, unsigned k) {
  if (form.scaling.count == 0)
    return 1;
  const uint64_t scattered = noise(seed, line * 4 + k * form.scaling.count / form.k);
  return form.options == ".ue4m3" ? 1 + scattered % 4 : 1 << scattered % 3;
}

/// The lanes and bytes that the selector passes over hold NaN.
std::string scaleOperands(StatementTable &table, const Form &form, uint64_t seed, unsigned lines,
                          unsigned byte, unsigned lanes) {
  const std::string scales = table.input(32, [&](unsigned lane) {
    const bool gives = lines == 16 ? lane % 4 / 2 == lanes : lane % 4 == lanes;
    const unsigned line = lane / 4 + (lines == 16 ? lane % 2 * 8 : 0);
    std::array<uint8_t, 4> bytes{0xff, 0xff, 0xff, 0xff};
    for (unsigned i = 0; gives && i < form.scaling.count; ++i) {
      const int64_t scale = scaleOf(form, seed, line, i * form.k / form.scaling.count);
      bytes[byte + i] = form.options == ".ue4m3" ? e4m3.encode(scale) : 127 + scale / 2;
    }
    return std::bit_cast<uint32_t>(bytes);
  });
  return fmt::format(", {}, {{{}, {}}}", scales, byte, lanes);
}

/// The operands b and c of a product, and the check of its result.
void expectProduct(StatementTable &table, const std::string &opcode, const Form &form,
                   const Matrix &a, const std::string &fragmentOfA, std::string tail = {}) {
  const Matrix b = sampled(form.b, 2);
  const Matrix c = form.options == ".satfinite" ? [](Place) { return int64_t{INT32_MAX} - 9; }
                                                : sampled(form.sum, 3);
  const std::string fragmentOfB = fragment(table, form.b, form.k / 4, b, layoutOfB(form.b));
  const std::string fragmentOfC = fragment(table, form.sum, form.m / 4, c, inAccumulator);
  if (const Scaling &scaling = form.scaling; scaling.count != 0) {
    tail += scaleOperands(table, form, 4, form.m, scaling.aByte, scaling.aLanes);
    tail += scaleOperands(table, form, 5, form.n, scaling.bByte, scaling.bLanes);
  }
  const Matrix scaledA = [=](Place at) { return a(at) * scaleOf(form, 4, at.row, at.column); };
  const Matrix scaledB = [=](Place at) { return b(at) * scaleOf(form, 5, at.column, at.row); };
  expectFragment(table,
                 fmt::format("{}.sync.aligned.{}.row.col{}.{}{}", opcode, form.shape(), form.kind,
                             form.types(), form.options),
                 fmt::format("{}, {}, {}{}", fragmentOfA, fragmentOfB, fragmentOfC, tail), form.sum,
                 form.m / 4, product(form, scaledA, scaledB, c), inAccumulator);
}

void addDense(StatementTable &table, const Form &form) {
  const Matrix a = sampled(form.a, 1);
  expectProduct(table, "mma", form, a,
                fragment(table, form.a, form.m * form.k / 32, a, layoutOfA(form.a, form.m)));
}

/// Its four products are rows 0, 8, 16 and 24 on of A and D, and those columns on of B.
void addVolta(StatementTable &table, bool aByRows, bool bByRows, const Element &sum) {
  const auto first = [](unsigned lane) { return lane / 4 % 4 * 8; };
  const auto high = [](unsigned lane) { return lane < 16 ? 0U : 4U; };
  const Layout inA = [=](unsigned lane, unsigned i) {
    return aByRows ? Place{first(lane) + lane % 4 + high(lane), i}
                   : Place{first(lane) + i + high(lane), lane % 4};
  };
  const Layout inB = [=](unsigned lane, unsigned i) {
    return bByRows ? Place{lane % 4, first(lane) + i + high(lane)}
                   : Place{i, first(lane) + lane % 4 + high(lane)};
  };
  const Layout inSum = [=](unsigned lane, unsigned i) {
    return sum.bits == 16 ? Place{first(lane) + lane % 4 + high(lane), first(lane) + i}
                          : Place{first(lane) + (lane & 1) + (i & 2) + high(lane),
                                  first(lane) + (i & 4) + (lane & 2) + (i & 1)};
  };
  const Form form{8, 8, 4, f16, f16, sum};
  const Matrix a = sampled(f16, 1);
  const Matrix b = sampled(f16, 2);
  const Matrix c = sampled(sum, 3);
  std::string operands = fragment(table, f16, 4, a, inA);
  operands += ", " + fragment(table, f16, 4, b, inB);
  operands += ", " + fragment(table, sum, 8, c, inSum);
  expectFragment(table,
                 fmt::format("mma.sync.aligned.m8n8k4.{}.{}.{}", aByRows ? "row" : "col",
                             bByRows ? "row" : "col", form.types()),
                 operands, sum, 8, product(form, a, b, c), inSum);
}

KernelCase dense() {
  StatementTable table("ptx-mma", 32);
  const Form forms[] = {{16, 8, 8, f16, f16, f16},
                        {16, 8, 8, f16, f16, f32},
                        {16, 8, 16, f16, f16, f16},
                        {16, 8, 16, f16, f16, f32},
                        {16, 8, 8, bf16, bf16, f32},
                        {16, 8, 16, bf16, bf16, f32},
                        {16, 8, 4, tf32, tf32, f32},
                        {16, 8, 8, tf32, tf32, f32},
                        {8, 8, 4, f64, f64, f64},
                        {8, 8, 16, s8, s8, s32},
                        {16, 8, 16, u8, s8, s32},
                        {16, 8, 32, s8, u8, s32},
                        {16, 8, 32, s8, s8, s32, ".satfinite"},
                        {8, 8, 32, s4, u4, s32},
                        {16, 8, 32, u4, s4, s32},
                        {16, 8, 64, s4, s4, s32},
                        {8, 8, 128, b1, b1, s32, ".xor.popc"},
                        {16, 8, 128, b1, b1, s32, ".and.popc"},
                        {16, 8, 256, b1, b1, s32, ".xor.popc"}};
  for (const Form &form : forms)
    addDense(table, form);
  addVolta(table, true, false, f32);
  addVolta(table, false, true, f16);
  return table.finish();
}

/// Two of the four quarters of each chunk are kept, or for tf32 one of its halves.
unsigned indicesOf(const Element &element, unsigned row, unsigned chunk) {
  const uint64_t scattered = noise(row, chunk);
  return element.bits == 32
             ? std::array{0b0100, 0b1110}[scattered % 2]
             : std::array{0b0100, 0b1000, 0b1001, 0b1100, 0b1101, 0b1110}[scattered % 6];
}

void addSparse(StatementTable &table, const Form &form, unsigned selector) {
  const unsigned width = form.a.bits == 32 ? 2 : form.a.bits == 4 ? 8 : 4;
  const unsigned chunks = form.k / width;
  const Matrix kept = sampled(form.a, 1);
  const Matrix whole = [=](Place at) -> int64_t {
    const unsigned chunk = at.column / width;
    const unsigned indices = indicesOf(form.a, at.row, chunk);
    const unsigned quarter = at.column % width * 4 / width;
    if (quarter != (indices & 3) && quarter != indices >> 2)
      return 0;
    const unsigned within =
        (quarter == (indices & 3) ? 0 : width / 4) + (width == 8 ? at.column % 2 : 0);
    return kept({at.row, chunk * width / 2 + within});
  };
  // The lanes that the selector passes over hold zero, which is invalid.
  const std::string metadata = table.input(32, [&](unsigned lane) {
    const unsigned lanes = chunks / 4;
    const unsigned own = lane % 4 % lanes;
    uint32_t word = 0;
    for (unsigned field = 0; field < 8 && lane % 4 / lanes == selector; ++field)
      word |= (form.a.bits >= 16 ? indicesOf(form.a, lane / 4 + field / 4 * 8, own * 4 + field % 4)
                                 : indicesOf(form.a, lane / 4 + own % 2 * 8, own / 2 * 8 + field))
              << 4 * field;
    return word;
  });
  expectProduct(table, form.kind.empty() ? "mma.sp" : "mma.sp::ordered_metadata", form, whole,
                fragment(table, form.a, form.k / 4, kept, layoutOfA(form.a, 16)),
                fmt::format(", {}, {}", metadata, selector));
}

KernelCase sparse() {
  StatementTable table("ptx-mma-sparse", 32);
  addSparse(table, {16, 8, 16, f16, f16, f16}, 0);
  addSparse(table, {16, 8, 16, bf16, bf16, f32}, 3);
  addSparse(table, {16, 8, 32, f16, f16, f32}, 0);
  addSparse(table, {16, 8, 32, f16, f16, f16}, 1);
  addSparse(table, {16, 8, 8, tf32, tf32, f32}, 2);
  addSparse(table, {16, 8, 16, tf32, tf32, f32}, 1);
  addSparse(table, {16, 8, 32, s8, u8, s32}, 1);
  addSparse(table, {16, 8, 64, s8, s8, s32}, 0);
  addSparse(table, {16, 8, 64, u4, s4, s32}, 1);
  addSparse(table, {16, 8, 128, s4, s4, s32}, 0);
  return table.finish();
}

/// Its elements have all their bits, so that each step of the sum rounds.
void addRounding(StatementTable &table, const Form &form, const BinaryFloat &factors,
                 const SumRule &rule) {
  const BinaryFloat sums = form.sum.bits == 16 ? halfFormat : BinaryFloat{8, 23};
  const auto scattered = [](const BinaryFloat &format, uint64_t seed) -> Matrix {
    return [=](Place at) -> int64_t {
      const uint64_t bits = noise(seed, at.row * 1000 + at.column);
      return format.fromDouble(
          std::ldexp(static_cast<int32_t>(bits), -29 - static_cast<int>(bits >> 61)));
    };
  };
  const Matrix a = scattered(factors, 1);
  const Matrix b = scattered(factors, 2);
  const Matrix c = scattered(sums, 3);
  const Matrix d = [=](Place at) -> int64_t {
    std::vector<double> left(form.k);
    std::vector<double> right(form.k);
    for (unsigned k = 0; k < form.k; ++k) {
      left[k] = factors.toDouble(a({at.row, k}));
      right[k] = factors.toDouble(b({k, at.column}));
    }
    return sums.fromDouble(sumByRule(rule, left, right, sums.toDouble(c(at))));
  };
  const Element factorBits{"", form.a.bits};
  const Element sumBits{"", form.sum.bits};
  const auto placed = [shift = form.a.bits == 32 ? 13 : 0](const Matrix &matrix) -> Matrix {
    return [=](Place at) { return matrix(at) << shift; };
  };
  std::string operands = fragment(table, factorBits, form.k / 2, placed(a), layoutOfA(form.a, 16));
  operands += ", " + fragment(table, factorBits, form.k / 4, placed(b), layoutOfB(form.b));
  operands += ", " + fragment(table, sumBits, 4, c, inAccumulator);
  expectFragment(table, fmt::format("mma.sync.aligned.{}.row.col.{}", form.shape(), form.types()),
                 operands, sumBits, 4, d, inAccumulator);
}

KernelCase rounding() {
  StatementTable table("ptx-mma-rounding", 32);
  addRounding(table, {16, 8, 16, f16, f16, f32}, halfFormat, {8, 24, -14, -132});
  addRounding(table, {16, 8, 16, f16, f16, f16}, halfFormat, {8, 24, -14, -20, 10});
  addRounding(table, {16, 8, 16, bf16, bf16, f32}, brainFloatFormat, {8, 24, -126, -132});
  addRounding(table, {16, 8, 8, tf32, tf32, f32}, {8, 10}, {4, 24, -126, -132});
  return table.finish();
}

KernelCase fp8() {
  StatementTable table("ptx-mma-fp8", 32, {}, {"sm_89", "8.7"});
  addDense(table, {16, 8, 32, e4m3, e5m2, f32});
  addDense(table, {16, 8, 32, e5m2, e4m3, f16});
  addDense(table, {16, 8, 16, e4m3, e4m3, f32});
  addSparse(table, {16, 8, 64, e4m3, e5m2, f32}, 0);
  addRounding(table, {16, 8, 32, e4m3, e4m3, f32}, {4, 3, false}, {16, 13, -6, -132, 13});
  addRounding(table, {16, 8, 32, e5m2, e5m2, f16}, {5, 2}, {16, 13, -14, -132, 10});
  return table.finish();
}

KernelCase doubles() {
  StatementTable table("ptx-mma-f64", 32, {}, {"sm_90", "8.0"});
  for (const unsigned k : {4, 8, 16})
    addDense(table, {16, 8, k, f64, f64, f64});
  return table.finish();
}

KernelCase blockScaled() {
  StatementTable table("ptx-mma-block-scaled", 32, {}, {"sm_120a", "8.7"});
  const std::string plain = ".kind::f8f6f4";
  const std::string bytes = ".kind::mxf8f6f4.block_scale";
  const std::string mx = ".kind::mxf4.block_scale";
  const std::string nv = ".kind::mxf4nvf4.block_scale";
  const Element &fp4 = packedE2m1;
  for (Form form : std::initializer_list<Form>{
           {16, 8, 32, e2m1, e3m2, f32, "", plain},
           {16, 8, 32, e2m3, e4m3, f16, "", plain},
           {16, 8, 32, e5m2, e2m1, f32, ".ue8m0", bytes, {1}},
           {16, 8, 32, e3m2, e2m3, f32, ".ue8m0", bytes + ".scale_vec::1X", {1, 3, 1, 1, 2}},
           {16, 8, 64, fp4, fp4, f32, ".ue8m0", mx, {2, 2, 0, 0, 3}},
           {16, 8, 64, fp4, fp4, f32, ".ue8m0", nv + ".scale_vec::2X", {2, 0, 1, 2, 1}},
           {16, 8, 64, fp4, fp4, f32, ".ue4m3", nv + ".scale_vec::4X", {4, 0, 1, 0, 2}}}) {
    addDense(table, form);
    form.k *= 2;
    addSparse(table, form, 0);
  }
  return table.finish();
}

KernelCase squares() {
  StatementTable table("ptx-ldmatrix", 32, ".shared .align 16 .b8 lines[1536];");
  const Element half{"u16", 16};
  const Matrix matrix = sampled(half, 1);
  // Each lane writes one line, with gaps, and names another lane's.
  const std::string line =
      fragment(table, half, 8, matrix, [](unsigned lane, unsigned i) { return Place{lane, i}; });
  table.prepare(fmt::format("mov.u32 %r4, lines; mad.lo.u32 %r5, %t, 48, %r4;"
                            "st.shared.v4.b32 [%r5], {}; bar.warp.sync -1;"
                            "xor.b32 %r6, %t, 5; mad.lo.u32 %r6, %r6, 48, %r4;",
                            line));
  const Layout straight = [](unsigned lane, unsigned i) {
    return Place{(i / 2 * 8 + lane / 4) ^ 5, lane % 4 * 2 + i % 2};
  };
  const Layout transposed = [](unsigned lane, unsigned i) {
    return Place{(i / 2 * 8 + lane % 4 * 2 + i % 2) ^ 5, lane / 4};
  };
  for (const unsigned count : {1, 2, 4})
    for (const bool transposes : {false, true})
      expectFragment(table,
                     fmt::format("ldmatrix.sync.aligned.m8n8.x{}{}.shared.b16", count,
                                 transposes ? ".trans" : ""),
                     "[%r6]", half, 2 * count, matrix, transposes ? transposed : straight);
  table.run(fmt::format("movmatrix.sync.aligned.m8n8.trans.b16 %r2, {};",
                        table.input(32, registerOf(half, matrix, straight, 0))));
  table.expect("%r2", 32, registerOf(half, matrix, transposed, 0));
  return table.finish();
}

/// A matrix in memory, with its lines 32 bytes apart and more.
struct Stored {
  Stored(const Element &element, const Matrix &matrix, unsigned rows, unsigned columns, bool byRows)
      : layout(byRows ? "row" : "col"),
        stride(((byRows ? columns : rows) * element.bits / 256 + 2) * 256 / element.bits),
        bytes((byRows ? rows : columns) * stride * element.bits / 8) {
    for (unsigned row = 0; row < rows; ++row) {
      for (unsigned column = 0; column < columns; ++column) {
        const unsigned bit =
            (byRows ? row * stride + column : column * stride + row) * element.bits;
        const uint64_t bits = element.encode(matrix({row, column})) << bit % 8;
        for (unsigned byte = 0; byte < (element.bits + 7) / 8; ++byte)
          bytes[bit / 8 + byte] |= static_cast<std::byte>(bits >> 8 * byte);
      }
    }
  }

  std::string layout;
  unsigned stride;
  std::vector<std::byte> bytes;
};

/// PTX does not say where a fragment's elements lie, so these go from memory to memory.
void addWmma(StatementTable &table, const Form &form, bool aByRows, bool bByRows, bool sumByRows) {
  const auto load = [&](char which, const Element &element, const Stored &stored, unsigned count) {
    std::string registers = braced(
        newRegisters(table, element, element.name == "f16" && which != 'c' ? 16 : count / 32));
    table.prepare(fmt::format("wmma.load.{}.sync.aligned.{}.{}.{} {}, [%in+{}], {};", which,
                              stored.layout, form.shape(), element.name, registers,
                              table.placeInput(stored.bytes), stored.stride));
    return registers;
  };
  const Matrix a = sampled(form.a, 1);
  const Matrix b = sampled(form.b, 2);
  const Matrix c = sampled(form.sum, 3);
  const Stored storedA(form.a, a, form.m, form.k, aByRows);
  const Stored storedB(form.b, b, form.k, form.n, bByRows);
  const Stored storedD(form.sum, product(form, a, b, c), form.m, form.n, sumByRows);
  const std::string inA = load('a', form.a, storedA, form.m * form.k);
  const std::string inB = load('b', form.b, storedB, form.k * form.n);
  const std::string sums =
      load('c', form.sum, {form.sum, c, form.m, form.n, !sumByRows}, form.m * form.n);
  table.run(fmt::format("wmma.mma{}.sync.aligned.{}.{}.{}.{} {}, {}, {}, {};", form.options,
                        storedA.layout, storedB.layout, form.shape(),
                        form.a.name == "f16" ? form.sum.name + "." + form.sum.name : form.types(),
                        sums, inA, inB, sums));
  table.prepare(fmt::format("wmma.store.d.sync.aligned.{}.{}.{} [%out+{}], {}, {};", storedD.layout,
                            form.shape(), form.sum.name, table.placeOutput(storedD.bytes), sums,
                            storedD.stride));
}

KernelCase wmma() {
  StatementTable table("ptx-wmma", 32);
  unsigned turn = 0;
  for (const auto &[m, n] : {std::pair{16U, 16U}, {8, 32}, {32, 8}})
    for (const Form &form : {Form{m, n, 16, f16, f16, f16}, Form{m, n, 16, f16, f16, f32},
                             Form{m, n, 16, bf16, bf16, f32}, Form{m, n, 16, s8, s8, s32},
                             Form{m, n, 16, u8, u8, s32}}) {
      addWmma(table, form, (turn & 1) != 0, (turn & 2) != 0, (turn & 4) != 0);
      ++turn;
    }
  addWmma(table, {16, 16, 8, tf32, tf32, f32}, true, true, true);
  addWmma(table, {16, 16, 8, tf32, tf32, f32}, false, false, false);
  addWmma(table, {8, 8, 4, f64, f64, f64}, true, true, false);
  addWmma(table, {8, 8, 32, s4, s4, s32}, true, false, true);
  addWmma(table, {8, 8, 128, b1, b1, s32, ".xor.popc"}, true, false, true);
  return table.finish();
}

} // namespace

std::vector<KernelCase> matrixCases() {
  return {dense(), sparse(), rounding(), fp8(), doubles(), blockScaled(), squares(), wmma()};
}

} // namespace irscope::test
