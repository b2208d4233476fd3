// Every step below is exact but for the cuts and roundings that the model names. A factor's power
// is 2 to its exponent: that of the least normal number for a subnormal one, and 0 for a zero.

#include "replay/run/emulator/instructions/TensorCore.h"

#include "replay/bundle/Job.h"
#include "replay/run/emulator/instructions/TensorCoreModel.h"
#include "replay/run/emulator/machine/Vectors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace irscope::emulator {
namespace {

/// The columns that are summed side by side.
constexpr unsigned width = 8;

/// The most products in a row of A.
constexpr unsigned maximumTerms = 96;
/// The rows that are summed side by side.
constexpr unsigned height = 4;
/// The sums that are worked on at once, in whole rows. They fit in the first cache.
constexpr unsigned usualStripSums = 512;
constexpr unsigned stripSums = height * 512;

template <typename T> using Tile = std::array<std::array<T, width>, height>;

template <typename Visit> INLINED inline void forColumns(Visit visit) {
#pragma GCC unroll 8
  for (unsigned column = 0; column < width; ++column)
    visit(column);
}

/// Calls `visit(row, column)`.
template <typename Visit> INLINED inline void forTile(Visit visit) {
#pragma GCC unroll 4
  for (unsigned row = 0; row < height; ++row)
    forColumns([&](unsigned column) INLINED { visit(row, column); });
}

/// Passes over a NaN in `b`.
template <typename T> INLINED inline T greater(T a, T b) {
  return b > a ? b : a;
}
template <typename T> INLINED inline T lesser(T a, T b) {
  return b < a ? b : a;
}

constexpr double twoTo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(1023 + exponent) << 52);
}

INLINED inline double powerOf(double value) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) & 0x7ff0000000000000);
}

INLINED inline float powerOf(float value, float leastNormal) {
  const auto power = std::bit_cast<float>(std::bit_cast<uint32_t>(value) & 0x7f800000);
  return value == 0 ? 0 : greater(power, leastNormal);
}

float leastNormalOf(FactorFormat format) {
  switch (format) {
  case FactorFormat::F16:
  case FactorFormat::E5m2:
    return 0x1p-14F;
  case FactorFormat::E4m3:
    return 0x1p-6F;
  case FactorFormat::E3m2:
    return 0x1p-2F;
  case FactorFormat::E2m3:
  case FactorFormat::E2m1:
    return 1;
  default:
    return 0x1p-126F;
  }
}

/// To nearest. Adding a number whose last bit is worth an f16's rounds there.
INLINED inline double roundedToHalf(double value) {
  const double large = lesser(greater(0x1p-14, powerOf(value)), 0x1p16) * 0x1.8p42;
  const double rounded = (value + large) - large;
  return std::abs(rounded) > 65504 ? rounded * HUGE_VAL : rounded;
}

/// Adds one block to each sum of a strip. `Real` is float where all numbers are so moderate that
/// none overflows or underflows, which is far faster; with double, infinities and NaNs pass
/// through.
template <typename Real> class BlockAdder {
public:
  BlockAdder(const TensorCoreModel &model, ptx::Type accumulator)
      : halves_(accumulator == ptx::Type::F16), leastNormal_(halves_ ? 0x1p-14F : 0x1p-126F),
        floor_(std::max(leastNormal_ * twoTo(-model.depthBits), isFloat ? 0x1p-100 : 0)),
        unitsPerPower_(twoTo(model.alignmentBits)),
        keptBits_(~uint64_t{0} << (52 - model.sumBits)) {}

  /// `sums` has rows of `n`. `value` and `power` take a row, a term and a column. Each step is a
  /// loop of its own, so that none waits for the one before.
  template <typename Value, typename Power>
  INLINED void add(size_t first, size_t end, Value value, Power power, std::span<float> sums,
                   size_t n) const {
    const size_t count = sums.size();
    const auto forTiles = [&](auto visit) INLINED {
      for (size_t row = 0; row * n < count; row += height)
        for (size_t left = 0; left < n; left += width)
          visit(row, left, (row * n) + left);
    };
    std::array<Real, stripSums> largest;
    std::array<Real, stripSums> scale;
    std::array<double, stripSums> units;
    for (size_t at = 0; at < count; ++at)
      largest[at] = greater<Real>(floor_, powerOf(finite(sums[at]), leastNormal_));
    forTiles([&](size_t row, size_t left, size_t at) INLINED {
      Tile<Real> most;
      forTile([&](size_t y, size_t x) INLINED { most[y][x] = largest[at + (y * n) + x]; });
#ifdef __clang__ // Left alone it vectorizes over the terms, and not over the columns.
#pragma clang loop vectorize(disable)
#endif
      for (size_t term = first; term < end; ++term)
        forTile([&](size_t y, size_t x)
                    INLINED { most[y][x] = greater(most[y][x], power(row + y, term, left + x)); });
      forTile([&](size_t y, size_t x) INLINED { largest[at + (y * n) + x] = most[y][x]; });
    });

    for (size_t at = 0; at < count; ++at) {
      if constexpr (!isFloat)
        largest[at] = lesser(largest[at], 0x1p900);
      scale[at] = unitsPerPower_ / largest[at];
      units[at] = cut(finite(sums[at]) * scale[at]);
    }
    // A term has fewer than 2^27 units, so 16 of them fit in an int32_t.
    for (size_t start = first; start < end; start += 16) {
      const size_t stop = std::min(start + 16, end);
      std::array<decltype(cut(Real())), stripSums> parts;
      forTiles([&](size_t row, size_t left, size_t at) INLINED {
        Tile<decltype(cut(Real()))> part{};
#ifdef __clang__
#pragma clang loop vectorize(disable)
#endif
        for (size_t term = start; term < stop; ++term)
          forTile([&](size_t y, size_t x) INLINED {
            part[y][x] += cut(value(row + y, term, left + x) * scale[at + (y * n) + x]);
          });
        forTile([&](size_t y, size_t x) INLINED { parts[at + (y * n) + x] = part[y][x]; });
      });
      for (size_t at = 0; at < count; ++at)
        units[at] += parts[at];
    }

    const Real unitShare = 1 / unitsPerPower_;
    if (halves_)
      for (size_t at = 0; at < count; ++at)
        sums[at] = roundedToHalf(units[at] * (largest[at] * unitShare));
    else
      for (size_t at = 0; at < count; ++at)
        sums[at] = cutToSingle(units[at] * (largest[at] * unitShare));
  }

private:
  static constexpr bool isFloat = std::is_same_v<Real, float>;

  /// An f16 sum may have overflowed. A large number in its place does so again.
  INLINED static float finite(float sum) {
    return isFloat ? lesser(greater(sum, -0x1p100F), 0x1p100F) : sum;
  }

  INLINED static int32_t cut(float units) { return static_cast<int32_t>(units); }
  INLINED static double cut(double units) { return std::trunc(units); }

  /// Adding 0 makes a zero positive.
  INLINED float cutToSingle(double sum) const {
    const auto kept = std::bit_cast<double>(std::bit_cast<uint64_t>(sum) & keptBits_);
    if constexpr (isFloat)
      return static_cast<float>(kept);
    else
      return static_cast<float>((std::trunc(kept * 0x1p149) * 0x1p-149) + 0.0);
  }

  bool halves_;
  float leastNormal_;
  Real floor_;
  Real unitsPerPower_;
  uint64_t keptBits_;
};

/// The scales that apply to a product, by the row of B that it takes.
class Scales {
public:
  explicit Scales(const FloatProduct &product)
      : product_(product), blocks_(product.aScales.size() / product.m) {}

  float ofA(unsigned row, unsigned k) const { return at(product_.aScales, row, k); }
  float ofB(unsigned column, unsigned k) const { return at(product_.bScales, column, k); }

private:
  float at(std::span<const float> scales, unsigned line, unsigned k) const {
    return blocks_ == 0 ? 1 : scales[(line * blocks_) + (k * blocks_ / product_.k)];
  }

  const FloatProduct &product_;
  unsigned blocks_;
};

unsigned termsOf(const FloatProduct &product) {
  return product.a.size() / product.m;
}

/// The row of B that an element of A multiplies.
INLINED inline unsigned partnerOf(const FloatProduct &product, unsigned terms, unsigned row,
                                  unsigned term) {
  return product.columns.empty() ? term : product.columns[(row * terms) + term];
}

template <typename Real> struct Factors {
  std::vector<Real> values, powers;

  INLINED void assign(std::span<const float> from, float leastNormal) {
    values.resize(std::max(values.size(), from.size()));
    powers.resize(values.size());
    Real *const toValues = values.data();
    Real *const toPowers = powers.data();
    for (size_t index = 0; index < from.size(); ++index) {
      toValues[index] = from[index];
      toPowers[index] = powerOf(from[index], leastNormal);
    }
  }

  /// By a power of two.
  void scale(size_t index, float by) {
    values[index] *= by;
    powers[index] *= by;
  }
};

template <typename Real>
void applyScales(const FloatProduct &product, Factors<Real> &a, Factors<Real> &b) {
  const Scales scales(product);
  const unsigned terms = termsOf(product);
  for (unsigned row = 0; row < product.m; ++row)
    for (unsigned term = 0; term < terms; ++term)
      a.scale((row * terms) + term, scales.ofA(row, partnerOf(product, terms, row, term)));
  for (unsigned k = 0; k < product.k; ++k)
    for (unsigned column = 0; column < product.n; ++column)
      b.scale((k * product.n) + column, scales.ofB(column, k));
}

/// In each row, of each four elements.
template <typename T> INLINED inline void putLowPairsFirst(std::span<T> rows, size_t terms) {
  std::array<T, maximumTerms> row;
  for (size_t start = 0; start < rows.size(); start += terms) {
    std::copy_n(&rows[start], terms, row.begin());
    for (size_t pair = 0; pair < terms / 2; ++pair)
      std::copy_n(&row[2 * pair], 2, &rows[start + (pair % 2 * terms / 2) + (pair / 2 * 2)]);
  }
}

template <typename T>
INLINED inline void addMultiple(T factor, const T *__restrict line, T *__restrict sums, size_t n) {
  for (size_t left = 0; left < n; left += width)
    forColumns([&](size_t i) INLINED { sums[left + i] += factor * line[left + i]; });
}

template <typename Real> struct Operands {
  Factors<Real> a, b;
  /// For each element of A, where its row of B starts. All rows of a dense A share the first's.
  std::vector<uint32_t> partners;
  size_t partnerStep = 0;
};

/// With the scales applied, and each row of A in the order of summing. Valid until the next call.
template <typename Real>
INLINED inline const Operands<Real> &prepare(const FloatProduct &product, bool widens) {
  thread_local Operands<Real> kept;
  Operands<Real> &operands = kept;
  operands.a.assign(product.a, leastNormalOf(widens ? FactorFormat::F16 : product.aFormat));
  operands.b.assign(product.b, leastNormalOf(widens ? FactorFormat::F16 : product.bFormat));
  if (!product.aScales.empty())
    applyScales(product, operands.a, operands.b);
  const unsigned terms = termsOf(product);
  operands.partnerStep = product.columns.empty() ? 0 : terms;
  operands.partners.resize(product.columns.empty() ? terms : product.a.size());
  for (unsigned at = 0; at < operands.partners.size(); ++at)
    operands.partners[at] = partnerOf(product, terms, 0, at) * product.n;
  if (widens) {
    putLowPairsFirst(std::span(operands.a.values).first(product.a.size()), terms);
    putLowPairsFirst(std::span(operands.a.powers).first(product.a.size()), terms);
    putLowPairsFirst(std::span(operands.partners), terms);
  }
  return operands;
}

/// Calls `visit(firstRow, sums)`.
template <typename Visit>
INLINED inline void forStrips(const FloatProduct &product, std::span<float> sums, Visit visit) {
  const size_t rows = std::max(1U, usualStripSums / height / product.n) * height;
  for (size_t top = 0; top < product.m; top += rows)
    visit(top, sums.subspan(top * product.n, std::min(rows, product.m - top) * product.n));
}

template <typename Real, bool isSparse>
INLINED inline void addProducts(const FloatProduct &product, const TensorCoreModel &model,
                                std::span<float> sums) {
  const Operands<Real> &operands = prepare<Real>(product, model.widens);
  const BlockAdder<Real> adder(model, product.accumulator);
  const size_t terms = termsOf(product);
  const size_t blockTerms = model.widens ? terms / 2 : model.blockTerms;
  forStrips(product, sums, [&](size_t top, std::span<float> strip) INLINED {
    const auto productsOf = [&](const std::vector<Real> &a, const std::vector<Real> &b) INLINED {
      return [inA = &a[top * terms], inB = b.data(), terms,
              partners = &operands.partners[top * operands.partnerStep]](size_t row, size_t term,
                                                                         size_t column) INLINED {
        return inA[(row * terms) + term] *
               inB[partners[(isSparse ? row * terms : 0) + term] + column];
      };
    };
    std::array<float, stripSums> c;
    if (model.widens) {
      std::ranges::copy(strip, c.begin());
      std::ranges::fill(strip, 0);
    }
    for (size_t first = 0; first < terms; first += blockTerms)
      adder.add(first, std::min(first + blockTerms, terms),
                productsOf(operands.a.values, operands.b.values),
                productsOf(operands.a.powers, operands.b.powers), strip, product.n);
    for (size_t at = 0; model.widens && at < strip.size(); ++at)
      strip[at] = product.accumulator == ptx::Type::F16 ? roundedToHalf(double{c[at]} + strip[at])
                                                        : c[at] + strip[at];
  });
}

/// A term is the sum of a group, and its power that of the group's two scales.
INLINED inline void addGroups(const FloatProduct &product, const TensorCoreModel &model,
                              std::span<float> sums) {
  const BlockAdder<double> adder(model, product.accumulator);
  const Scales scales(product);
  const float leastScale = product.scaleFormat == ScaleFormat::Ue4m3 ? 0x1p-6F : 0x1p-127F;
  const size_t n = product.n;
  const unsigned terms = termsOf(product);
  const unsigned groups = terms / model.groupTerms;
  const unsigned groupRows = product.k / groups;
  std::vector<float> bScales(groups * n);
  for (size_t at = 0; at < bScales.size(); ++at)
    bScales[at] = scales.ofB(at % n, at / n * groupRows);
  std::vector<double> values(size_t{groups} * stripSums);
  std::vector<double> powers(values.size());
  forStrips(product, sums, [&](size_t top, std::span<float> strip) INLINED {
    const auto placeOf = [&](size_t row, size_t group) { return ((row * groups) + group) * n; };
    for (size_t row = top; (row - top) * n < strip.size(); ++row) {
      for (size_t group = 0; group < groups; ++group) {
        std::array<float, stripSums> sum;
        std::fill_n(sum.begin(), n, 0);
        for (size_t term = group * model.groupTerms; term < (group + 1) * model.groupTerms; ++term)
          addMultiple(product.a[(row * terms) + term],
                      &product.b[partnerOf(product, terms, row, term) * n], sum.data(), n);
        const float aScale = scales.ofA(row, group * groupRows);
        for (size_t column = 0, at = placeOf(row - top, group); column < n; ++column, ++at) {
          const float bScale = bScales[(group * n) + column];
          values[at] = double{sum[column]} * aScale * bScale;
          powers[at] = double{powerOf(aScale, leastScale)} * powerOf(bScale, leastScale);
        }
      }
    }
    const auto termsIn = [&](const std::vector<double> &table) {
      return [&](size_t row, size_t group, size_t column)
                 INLINED { return table[placeOf(row, group) + column]; };
    };
    adder.add(0, groups, termsIn(values), termsIn(powers), strip, n);
  });
}

INLINED inline void addExactly(const FloatProduct &product, std::span<float> sums) {
  const Operands<double> &operands = prepare<double>(product, false);
  const size_t terms = termsOf(product);
  for (size_t row = 0; row < product.m; ++row) {
    const std::span<float> line = sums.subspan(row * product.n, product.n);
    std::array<double, stripSums> sum;
    std::ranges::copy(line, sum.begin());
    for (size_t term = 0; term < terms; ++term)
      addMultiple(operands.a.values[(row * terms) + term],
                  &operands.b.values[operands.partners[(row * operands.partnerStep) + term]],
                  sum.data(), line.size());
    for (size_t at = 0; at < line.size(); ++at)
      line[at] = product.accumulator == ptx::Type::F16 ? roundedToHalf(sum[at]) : sum[at];
  }
}

/// Whether each is 0, or has a magnitude from 2^-reach to 2^reach.
INLINED inline bool areModerate(std::span<const float> values, uint32_t reach) {
  uint32_t strays = 0;
  for (const float value : values) {
    const uint32_t magnitude = std::bit_cast<uint32_t>(value) & 0x7fffffff;
    strays |= magnitude != 0 && magnitude - ((127 - reach) << 23) > (2 * reach) << 23 ? 1 : 0;
  }
  return strays == 0;
}

INLINED inline void accumulate(const FloatProduct &product, std::span<float> sums) {
  const TensorCoreModel model = modelOf(product);
  // Only formats of a byte or less have scales, so a scaled factor is within reach too.
  if (product.architecture == exactSums)
    addExactly(product, sums);
  else if (model.groupTerms > 1)
    addGroups(product, model, sums);
  else if (areModerate(product.a, 36) && areModerate(product.b, 36) && areModerate(sums, 72) &&
           areModerate(product.aScales, 20) && areModerate(product.bScales, 20))
    product.columns.empty() ? addProducts<float, false>(product, model, sums)
                            : addProducts<float, true>(product, model, sums);
  else
    product.columns.empty() ? addProducts<double, false>(product, model, sums)
                            : addProducts<double, true>(product, model, sums);
  for (float &sum : sums)
    sum = std::isnan(sum) ? std::bit_cast<float>(0x7fffffff) : sum;
}

} // namespace

void accumulateProduct(const FloatProduct &product, std::span<float> sums) {
  withWideVectors([&]() INLINED { accumulate(product, sums); });
}

} // namespace irscope::emulator
