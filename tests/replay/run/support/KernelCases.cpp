#include "tests/replay/run/support/KernelCases.h"

#include "core/Files.h"
#include "tests/replay/run/support/Kernels.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace irscope::test {
namespace {

using Ints = std::vector<int32_t>;

Ints scattered(int count) {
  Ints values(count);
  for (int index = 0; index < count; ++index)
    values[index] = index * index * 37 % 1009;
  return values;
}

KernelCase makeCase(const std::string &name, const LaunchShape &shape, Array in, Array out,
                    std::optional<Array> expected, int launches = 1) {
  return {name, kernelJob(kernelPtx(name), shape, std::move(in), std::move(out), launches),
          std::move(expected)};
}

KernelCase accumulate() {
  const Ints in = scattered(128);
  Ints out = in;
  for (int32_t &value : out)
    value = 5 + (3 * value);
  return makeCase("accumulate", {2, 64}, ints(in), ints(Ints(128, 5)), ints(out), 3);
}

KernelCase atomics() {
  const Ints in = scattered(1024);
  Ints out(9);
  for (const int32_t value : in)
    out[value % 8] += value;
  out[8] = std::ranges::max(in);
  return makeCase("atomics", {8, 128}, ints(in), ints(Ints(9)), ints(out));
}

KernelCase largeSharedMemory() {
  constexpr int threads = 256;
  constexpr int words = 20480;
  const Ints in = scattered(threads);
  Ints out(threads);
  for (int word = 0; word < words; ++word)
    out[threads - 1 - (word % threads)] += in[word % threads] + word;
  return makeCase("large-shared-memory", {1, threads, 4 * words}, ints(in), ints(Ints(threads)),
                  ints(out));
}

KernelCase shuffles() {
  const Ints in = scattered(64);
  Ints out(64);
  for (int thread = 0; thread < 64; ++thread) {
    const auto warp = in.begin() + (thread / 32 * 32);
    out[thread] = std::accumulate(warp, warp + 32, 0) - warp[31 - (thread % 32)];
  }
  return makeCase("shuffles", {1, 64}, ints(in), ints(Ints(64)), ints(out));
}

KernelCase moduleVariable() {
  return makeCase("module-variable", {1, 1}, ints({7}), ints({0}), ints({100 + 7 + 7}), 2);
}

KernelCase printing() {
  KernelCase made = makeCase("printf", {1, 2}, ints({11, -22}), ints({0}), ints({0}));
  made.printed = "0: 11\n1: -22\n";
  return made;
}

KernelCase halfPrecision() {
  std::vector<uint16_t> in(32);
  std::vector<uint16_t> out(32);
  for (int index = 0; index < 32; ++index) {
    const double value = (index - 13) * 71 / 256.0;
    in[index] = floatBits(ElementType::F16, value);
    out[index] = floatBits(ElementType::F16, (value * value) + value);
  }
  const auto halves = [](const auto &bits) { return arrayOf(ElementType::F16, bits); };
  return makeCase("half-precision", {1, 32}, halves(in), halves(in), halves(out));
}

/// Its output is integers, so that the comparison is exact.
KernelCase roundingModes() {
  const std::vector<float> in{2.5F, -2.5F, 3.5F, 1.7F, -0.3F, 1000.1F, -77.75F, 0.01F};
  Ints out;
  for (const float value : in) {
    // A double holds the product of two floats exactly.
    const double exact = static_cast<double>(value) * 0.1F;
    const auto nearest = static_cast<float>(exact);
    const float down = nearest > exact ? std::nextafter(nearest, -INFINITY) : nearest;
    const float up = nearest < exact ? std::nextafter(nearest, INFINITY) : nearest;
    for (const float product : {nearest, exact < 0 ? up : down, down, up})
      out.push_back(std::bit_cast<int32_t>(product));
    for (const float whole :
         {std::nearbyint(value), std::trunc(value), std::floor(value), std::ceil(value)})
      out.push_back(whole);
  }
  return makeCase("rounding-modes", {1, 8}, arrayOf(ElementType::F32, in), ints(Ints(64)),
                  ints(out));
}

} // namespace

std::string kernelPtx(std::string_view name) {
  return must(readFile(sourcePath(fmt::format("tests/replay/run/support/kernels/{}.ptx", name))));
}

std::vector<KernelCase> kernelCases() {
  return {accumulate(),
          atomics(),
          largeSharedMemory(),
          shuffles(),
          moduleVariable(),
          printing(),
          halfPrecision(),
          roundingModes(),
          makeCase("illegal-address", {1, 1}, ints({0}), ints({0}), std::nullopt)};
}

} // namespace irscope::test
