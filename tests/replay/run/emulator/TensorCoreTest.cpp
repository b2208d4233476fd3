#include "replay/run/emulator/instructions/TensorCore.h"

#include "tests/replay/run/emulator/RunBody.h"
#include "tests/replay/run/support/StatementTable.h"
#include "tests/replay/run/support/cases/TensorCoreSums.h"

#include <bit>
#include <cmath>

namespace irscope::test {
namespace {

using emulator::FactorFormat;
using emulator::FloatProduct;
using emulator::ProductInstruction;
using emulator::ScaleFormat;
using enum FactorFormat;
using enum ProductInstruction;

constexpr float infinity = HUGE_VALF;

struct Form {
  unsigned architecture;
  ProductInstruction instruction;
  FactorFormat format;
  unsigned k;
  ptx::Type accumulator = ptx::Type::F32;

  FloatProduct product(unsigned m, unsigned n) const {
    return {architecture, instruction, format, format, accumulator, m, n, k};
  }
};

/// `c` plus the products of the pairs, which fill the first places of a row.
float innerProduct(const Form &form, const std::vector<std::pair<float, float>> &pairs, float c,
                   std::vector<float> aScales = {}) {
  constexpr size_t leastRows = 4;
  std::vector<float> a(leastRows * form.k);
  std::vector<float> b(size_t{form.k} * 8);
  for (size_t k = 0; k < pairs.size(); ++k)
    std::tie(a[k], b[8 * k]) = pairs[k];
  const std::vector<float> bScales(aScales.size() * 8, 1);
  aScales.resize(leastRows * aScales.size(), 1);
  FloatProduct product = form.product(leastRows, 8);
  product.a = a;
  product.b = b;
  product.aScales = aScales;
  product.bScales = bScales;
  std::vector<float> sums(leastRows * 8, c);
  accumulateProduct(product, sums);
  return sums[0];
}

const Form volta{70, Mma, F16, 16}, ampere{80, Mma, F16, 16}, hopper{90, Mma, F16, 16};

TEST(TensorCores, EachGenerationKeepsOneMoreBitOfSmallTerms) {
  const std::vector<std::pair<float, float>> halfUlps(2, {0x1p-12F, 0x1p-12F});
  const std::vector<std::pair<float, float>> quarterUlps(4, {0x1p-12F, 0x1p-13F});
  EXPECT_EQ(innerProduct(volta, halfUlps, 1), 1);
  EXPECT_EQ(innerProduct(ampere, halfUlps, 1), 1 + 0x1p-23F);
  EXPECT_EQ(innerProduct(ampere, quarterUlps, 1), 1);
  EXPECT_EQ(innerProduct(hopper, quarterUlps, 1), 1 + 0x1p-23F);
  EXPECT_EQ(innerProduct({exactSums, Mma, F16, 16}, {16, {0x1p-14F, 0x1p-13F}}, 1), 1 + 0x1p-23F);
}

TEST(TensorCores, CutAnF32SumAndRoundAnF16Sum) {
  EXPECT_EQ(innerProduct(hopper, {{0x1.8p-12F, 0x1p-12F}}, 1), 1);
  EXPECT_EQ(innerProduct(hopper, {{-0x1.8p-12F, 0x1p-12F}}, -1), -1);
  const Form halves{90, Mma, F16, 16, ptx::Type::F16};
  EXPECT_EQ(innerProduct(halves, {{0x1.8p-11F, 1}}, 1), 1 + 0x1p-10F);
  EXPECT_EQ(innerProduct(halves, {{0x1p-11F, 1}}, 1), 1);
}

TEST(TensorCores, Fp8SumsKeep13BitsOnAdaAndInWgmma) {
  const auto sumOn = [](unsigned architecture, ProductInstruction instruction) {
    return innerProduct({architecture, instruction, E4m3, 32}, {{1, 1}, {0.5, 1}}, 8192);
  };
  EXPECT_EQ(sumOn(89, Mma), 8193);
  EXPECT_EQ(sumOn(90, Wgmma), 8193);
  EXPECT_EQ(sumOn(90, Mma), 8193.5);
  EXPECT_EQ(sumOn(100, Tcgen05), 8193.5);
  EXPECT_EQ(sumOn(120, Mma), 8193.5);
}

TEST(TensorCores, Fp8MmaOnHopperSumsLowPairsFirstAndRoundsCToNearest) {
  const Form form{90, Mma, E5m2, 32};
  // The large terms cancel in the first block, so the second keeps the small one.
  const std::pair<float, float> small{0x1p-10F, 0x1p-10F};
  EXPECT_EQ(innerProduct(form, {{256, 256}, {0, 0}, small, {0, 0}, {-256, 256}}, 0), 0x1p-20F);
  EXPECT_EQ(innerProduct(form, {{256, 256}, small, {0, 0}, {0, 0}, {-256, 256}}, 0), 0);
  EXPECT_EQ(innerProduct(form, {{0x1.8p-12F, 0x1p-12F}}, 1), 1 + 0x1p-23F);
  EXPECT_EQ(innerProduct({120, Mma, E5m2, 32}, {{0x1.8p-12F, 0x1p-12F}}, 1), 1);
}

TEST(TensorCores, PackedFp4SumsGroupsOf16AndKeeps35Bits) {
  std::vector<std::pair<float, float>> pairs(33);
  pairs[0] = {1, 1};
  pairs[16] = {-1, 1};
  pairs[32] = {1.5, 1};
  const Form form{100, Tcgen05, E2m1, 64};
  EXPECT_EQ(innerProduct(form, pairs, 0, {1, 0x1p-34F}), 0x1.8p-34F);
  EXPECT_EQ(innerProduct(form, pairs, 0, {1, 0x1p-35F}), 0x1p-35F);
  EXPECT_TRUE(std::isnan(innerProduct(form, pairs, 0, {1, NAN})));
}

TEST(TensorCores, SpecialValuesFollowIeeeAndZerosArePositive) {
  const auto bitsOf = [](float value) { return std::bit_cast<uint32_t>(value); };
  EXPECT_EQ(innerProduct(ampere, {{infinity, -1}, {3, 4}}, 5), -infinity);
  EXPECT_EQ(innerProduct(ampere, {{3, 4}}, infinity), infinity);
  EXPECT_EQ(bitsOf(innerProduct(ampere, {{infinity, 0}}, 5)), 0x7fffffffU);
  EXPECT_EQ(bitsOf(innerProduct(ampere, {{infinity, 1}}, -infinity)), 0x7fffffffU);
  EXPECT_EQ(bitsOf(innerProduct(ampere, {16, {-0.0F, 1}}, -0.0F)), 0U);
  // A product may pass the range of an f32, but a sum may not.
  const Form wide{80, Mma, Bf16, 16};
  EXPECT_EQ(innerProduct(wide, {{0x1p127F, 4}, {-0x1p127F, 3}}, 0), 0x1p127F);
  EXPECT_EQ(innerProduct(wide, {{0x1p127F, 1}}, 0x1p127F), infinity);
  std::vector<std::pair<float, float>> overflowsFirst(9);
  overflowsFirst.front() = {256, 256};
  overflowsFirst.back() = {-256, 256};
  EXPECT_EQ(innerProduct({80, Mma, F16, 16, ptx::Type::F16}, overflowsFirst, 0), infinity);
}

/// Finite, with exponent fields that vary in the bits of `mask` from those of `base`.
std::vector<float> scattered(FactorFormat format, size_t count, uint64_t seed, uint32_t base,
                             uint32_t mask) {
  std::vector<float> values(count);
  for (size_t at = 0; at < count; ++at) {
    const float value = factorValue(format, base ^ (noise(seed, at) & mask));
    values[at] = std::isfinite(value) && noise(at, seed) % 16 != 0 ? value : 0;
  }
  return values;
}

struct Trial {
  Form form;
  SumRule rule;
  /// For scattered().
  uint32_t base, mask;
  bool sparse = false;
  /// The scales lie from 2^-reach to 2^reach.
  int scaleReach = 0;
};

void expectRule(const Trial &trial, unsigned m, unsigned n) {
  const Form &form = trial.form;
  const size_t terms = form.k / (trial.sparse ? 2 : 1);
  const std::vector<float> a = scattered(form.format, m * terms, 1, trial.base, trial.mask);
  const std::vector<float> b =
      scattered(form.format, size_t{form.k} * n, 2, trial.base, trial.mask);
  std::vector<uint8_t> columns(trial.sparse ? a.size() : 0);
  for (size_t at = 0; at < columns.size(); ++at)
    columns[at] = (at % terms * 2) + (noise(at) % 2);
  std::vector<float> scales(trial.scaleReach != 0 ? m + n : 0);
  for (size_t at = 0; at < scales.size(); ++at)
    scales[at] =
        std::ldexp(1.0F, static_cast<int>(noise(at) % (2 * trial.scaleReach)) - trial.scaleReach);
  FloatProduct product = form.product(m, n);
  product.a = a;
  product.b = b;
  product.columns = columns;
  if (!scales.empty()) {
    product.aScales = std::span(scales).first(m);
    product.bScales = std::span(scales).last(n);
  }

  // The second turn has a C of the same size as the products.
  std::vector<float> sums(size_t{m} * n);
  for (int turn = 0; turn < 2; ++turn) {
    const std::vector<float> before = sums;
    accumulateProduct(product, sums);
    for (size_t at = 0; at < sums.size(); ++at) {
      const size_t row = at / n;
      std::vector<double> left(&a[row * terms], &a[row * terms] + terms);
      std::vector<double> right(terms);
      for (size_t term = 0; term < terms; ++term)
        right[term] = b[((trial.sparse ? columns[(row * terms) + term] : term) * n) + (at % n)];
      const int scale =
          scales.empty() ? 0 : std::ilogb(scales[row]) + std::ilogb(scales[m + (at % n)]);
      ASSERT_EQ(std::bit_cast<uint32_t>(sums[at]),
                std::bit_cast<uint32_t>(
                    static_cast<float>(sumByRule(trial.rule, left, right, before[at], scale))))
          << "element " << at << " of turn " << turn;
    }
  }
}

TEST(TensorCores, AgreeWithThePlainRuleOverEachFormatsRange) {
  constexpr ptx::Type halves = ptx::Type::F16;
  const Trial trials[] = {
      {volta, {4, 23, -14, -131}, 0, 0xffff},
      {{75, Mma, F16, 8}, {8, 24, -14, -132}, 0, 0xffff},
      {ampere, {8, 24, -14, -132}, 0, 0x8fff},
      {{80, Mma, F16, 32}, {8, 24, -14, -132}, 0, 0xffff, true},
      {{86, Mma, F16, 16, halves}, {8, 24, -14, -20, 10}, 0x4000, 0x9fff},
      {{86, Mma, F16, 16, halves}, {8, 24, -14, -20, 10}, 0, 0x8fff},
      {{80, Mma, Bf16, 16}, {8, 24, -126, -132}, 0, 0xffff},
      {{80, Mma, Bf16, 16}, {8, 24, -126, -132}, 0x1c00, 0x83ff},
      {{89, Mma, Tf32, 8}, {4, 24, -126, -132}, 0x3c000000, 0x83ffffff},
      {{89, Mma, E4m3, 32}, {16, 13, -6, -132, 13}, 0, 0xff},
      {{89, Mma, E5m2, 32, halves}, {16, 13, -14, -132, 10}, 0, 0xbf},
      // The largest significands, all of one sign.
      {hopper, {16, 25, -14, -133}, 0x3fff, 0x3},
      {{90, Wmma, Tf32, 8}, {4, 25, -126, -133}, 0x3c000000, 0x83ffffff},
      {{90, Wgmma, Tf32, 8}, {8, 25, -126, -133}, 0, 0xbfffffff},
      {{90, Wgmma, F16, 16, halves}, {16, 25, -14, -21, 10}, 0, 0xbfff},
      {{90, Wgmma, E5m2, 32}, {32, 13, -14, -133, 13}, 0, 0xff},
      {{100, Tcgen05, E4m3, 32}, {32, 25, -6, -133}, 0x3f, 0},
      {{103, Tcgen05, E3m2, 64}, {32, 25, -2, -133}, 0, 0x3f, true, 127},
      {{120, Mma, E2m3, 32}, {32, 25, 0, -133}, 0, 0x3f, false, 8},
      {{120, Mma, E2m1, 32}, {32, 25, 0, -133}, 0, 0xf},
  };
  for (const Trial &trial : trials) {
    SCOPED_TRACE(&trial - trials);
    expectRule(trial, 16, 8);
    expectRule(trial, 32, 40);
  }
}

TEST(TensorCores, FactorsAndScalesHaveTheValuesOfTheirFormats) {
  EXPECT_EQ(factorValue(E2m1, 0xf), -6);
  EXPECT_EQ(factorValue(E2m1, 0x1), 0.5);
  EXPECT_EQ(factorValue(E2m3, 0x1f), 7.5);
  EXPECT_EQ(factorValue(E3m2, 0x1f), 28);
  EXPECT_EQ(factorValue(E3m2, 0x21), -0.0625);
  EXPECT_EQ(factorValue(E4m3, 0x7e), 448);
  EXPECT_EQ(factorValue(E4m3, 0x01), 0x1p-9);
  EXPECT_TRUE(std::isnan(factorValue(E4m3, 0xff)));
  EXPECT_EQ(factorValue(E5m2, 0xfc), -infinity);
  EXPECT_EQ(scaleValue(ScaleFormat::Ue8m0, 0), 0x1p-127);
  EXPECT_TRUE(std::isnan(scaleValue(ScaleFormat::Ue8m0, 0xff)));
  EXPECT_EQ(scaleValue(ScaleFormat::Ue4m3, 0x3c), 1.5);
}

} // namespace
} // namespace irscope::test
