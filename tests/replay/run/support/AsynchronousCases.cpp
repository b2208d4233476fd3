#include "tests/replay/run/support/AsynchronousCases.h"

#include "tests/replay/run/support/Kernels.h"
#include "tests/replay/run/support/StatementTable.h"

#include <bit>
#include <cmath>

namespace irscope::test {
namespace {

using Words = std::vector<uint32_t>;

Words noiseWords(size_t count) {
  Words words(count);
  for (size_t at = 0; at < count; ++at)
    words[at] = noise(at);
  return words;
}

Job jobOf(const std::string &ptx, const LaunchShape &shape, const Words &in, size_t outWords) {
  return kernelJob(ptx, shape, arrayOf(ElementType::I32, in),
                   arrayOf(ElementType::I32, Words(outWords)));
}

KernelCase caseOf(const std::string &ptx, const LaunchShape &shape, const Words &in,
                  const Words &out) {
  return {"cuda-" + shape.kernel, jobOf(ptx, shape, in, out.size()),
          arrayOf(ElementType::I32, out)};
}

/// Where a word of a tile lies, by the ISA's tables: in line n of 128 bytes, the pieces of 16 swap
/// places by n modulo the pieces of a row.
unsigned swizzled(unsigned word, unsigned rowWords) {
  return word ^ (word / 32 % (rowWords / 4) * 4);
}

KernelCase tensorLoads(const std::string &ptx) {
  const Words in = noiseWords(800);
  Words out(size_t{5} * 256, 7);
  for (unsigned swizzle = 0; swizzle < 4; ++swizzle) {
    const unsigned width = 4 << swizzle;
    for (unsigned at = 0; at < 8 * width; ++at) {
      const unsigned row = 14 + at / width;
      const unsigned column = 28 + at % width;
      out[swizzle * 256 + swizzled(at, width)] =
          row < 20 && column < 40 ? in[row * 40 + column] : 0;
    }
  }
  size_t next = size_t{4} * 256;
  for (const int plane : {-1, 0, 1})
    for (const int row : {1, 3})
      for (int column = -4; column < 4; ++column)
        out[next++] = plane >= 0 && column >= 0 ? in[plane * 200 + row * 40 + column] : 0;
  return caseOf(ptx, {1, 32, 0, "tensorLoads"}, in, out);
}

KernelCase tensorStores(const std::string &ptx) {
  const Words in = noiseWords(128);
  Words out(size_t{12} * 24);
  for (const auto &[left, top] : {std::pair{4U, 1U}, {12U, 6U}})
    for (unsigned at = 0; at < 128; ++at)
      if (const unsigned row = top + at / 16, column = left + at % 16; row < 12 && column < 24)
        out[row * 24 + column] += in[swizzled(at, 16)];
  return caseOf(ptx, {1, 32, 0, "tensorStores"}, in, out);
}

KernelCase distributedMemory(const std::string &ptx) {
  const Words in = noiseWords(128);
  Words out;
  for (unsigned block = 0; block < 4; ++block) {
    for (unsigned row = 0; row < 5; ++row) {
      for (unsigned lane = 0; lane < 32; ++lane) {
        const auto of = [&](unsigned whose, unsigned which) { return in[whose * 32 + which]; };
        const uint32_t rows[] = {of(block & ~1U, lane), of(block | 1, lane),
                                 of(block ^ 1, lane) + 1, of(block ^ 1, 31 - lane) + 1,
                                 lane + of(block ^ 1, lane) + 1 + of(block, lane) + 1 + block % 2};
        out.push_back(rows[row]);
      }
    }
  }
  return caseOf(ptx, {4, 32, 0, "distributedMemory", 2}, in, out);
}

/// A type of factor. Its values here are so small that every sum is exact.
struct Format {
  /// An integer has neither.
  int exponentBits = 0, fractionBits = 0;
  int lowest = -3, highest = 3;
  unsigned integerBits = 8;

  int pick(uint64_t seed) const {
    return lowest + static_cast<int>(noise(seed) % (highest - lowest + 1));
  }

  uint32_t bitsOf(int value) const {
    if (exponentBits == 0 || value == 0)
      return value & ((1 << integerBits) - 1);
    const int exponent = std::ilogb(std::abs(value));
    const uint32_t fraction = (std::abs(value) << fractionBits >> exponent) - (1 << fractionBits);
    const uint32_t sign = value < 0 ? 1 << exponentBits : 0;
    return (sign | (exponent + (1 << (exponentBits - 1)) - 1)) << fractionBits | fraction;
  }
};

constexpr Format f16{5, 10}, bf16{8, 7}, tf32{8, 23}, e4m3{4, 3}, e5m2{5, 2}, e3m2{3, 2},
    e2m3{2, 3}, e2m1{2, 1};
constexpr Format s8{0, 0, -128, 127}, u8{0, 0, 0, 255}, b1{0, 0, 0, 1, 1};

struct Product {
  const char *kernel;
  Format a, b;
  unsigned k;
  unsigned m = 64, n = 16;
  unsigned blocks = 1;
  /// For each row and column, and the bytes of their words at which they begin.
  unsigned scales = 0, aByte = 0, bByte = 0;

  /// The rows of A are followed by the columns of B.
  int valueAt(unsigned line, unsigned term) const {
    return (line < m ? a : b).pick(line * k + term);
  }
  static int exponentAt(unsigned line, unsigned byte) {
    return static_cast<int>(noise(line, byte + 1) % 3) - 1;
  }

  Words input() const {
    Words in;
    for (unsigned line = 0; line < m + n; ++line)
      for (unsigned term = 0; term < k; ++term)
        in.push_back((line < m ? a : b).bitsOf(valueAt(line, term)));
    for (unsigned line = 0; line < m + n; ++line) {
      uint32_t &word = in.emplace_back();
      // Four scales are ue4m3, and fewer are ue8m0.
      for (unsigned byte = 0; byte < 4; ++byte)
        word |= static_cast<uint32_t>(scales == 4 ? (exponentAt(line, byte) + 7) << 3
                                                  : exponentAt(line, byte) + 127)
                << 8 * byte;
    }
    return in;
  }

  uint32_t resultAt(unsigned row, unsigned column) const {
    double sum = 0;
    for (unsigned term = 0; term < k; ++term) {
      const unsigned block = term * scales / k;
      sum += std::ldexp(
          valueAt(row, term) * valueAt(m + column, term),
          scales == 0 ? 0 : exponentAt(row, aByte + block) + exponentAt(m + column, bByte + block));
    }
    return a.exponentBits == 0 ? static_cast<int32_t>(sum)
                               : std::bit_cast<uint32_t>(static_cast<float>(sum));
  }
};

constexpr unsigned pipelineSteps = 6, pipelineStepBytes = (64 + 16) * 32;

Words pipelineSums() {
  const Words in = noiseWords(pipelineSteps * pipelineStepBytes / 4);
  const auto *bytes = reinterpret_cast<const int8_t *>(in.data());
  Words out(size_t{64} * 16);
  for (unsigned step = 0; step < pipelineSteps; ++step, bytes += pipelineStepBytes)
    for (unsigned at = 0; at < out.size(); ++at)
      for (unsigned k = 0; k < 32; ++k)
        out[at] += bytes[(k / 16 * 64 + at / 16) * 16 + k % 16] *
                   bytes[2048 + (k / 16 * 16 + at % 16) * 16 + k % 16];
  return out;
}

KernelCase tensorMemoryShapes(const std::string &ptx) {
  const Words in = noiseWords(size_t{128} * 16);
  Words out;
  for (unsigned shape = 0; shape < 6; ++shape) {
    for (unsigned thread = 0; thread < 128; ++thread) {
      const unsigned t = thread % 32;
      const auto at = [&](unsigned lane, unsigned column) {
        return in[(thread - t + lane) * 16 + column];
      };
      for (unsigned r = 0; r < 4; ++r) {
        const uint32_t shapes[] = {at(t, r),
                                   at(16 + t / 4 + t % 2 * 8, 2 * r + t / 2 % 2),
                                   at(t / 4 + r % 2 * 8, r / 2 * 4 + t % 4),
                                   at(16 + t / 4 + r / 2 * 8, t % 4 * 2 + r % 2),
                                   at(t % 16, t / 16 * 8 + r),
                                   (at(t, 2 * r) & 0xffff) | at(t, 2 * r + 1) << 16};
        out.push_back(shapes[shape]);
      }
    }
  }
  return caseOf(ptx, {1, 128, 0, "tensorMemoryShapes"}, in, out);
}

/// Where an element of D lies among the 32 columns of each lane of each block.
size_t placeInTensorMemory(const Product &product, unsigned row, unsigned column) {
  if (product.m == 128 * product.blocks)
    return row * 32 + column;
  if (product.blocks == 1)
    return (row / 16 * 32 + row % 16) * 32 + column;
  return (row / 64 * 128 + column / 16 * 64 + row % 64) * 32 + column % 16;
}

} // namespace

Job pipelineJob(const std::string &ptx, const std::string &kernel) {
  return jobOf(ptx, {1, 160, 0, kernel}, noiseWords(pipelineSteps * pipelineStepBytes / 4),
               size_t{64} * 16);
}

std::vector<KernelCase> hopperCases(const std::string &ptx) {
  std::vector cases{tensorLoads(ptx), tensorStores(ptx), distributedMemory(ptx)};
  cases.push_back(
      {"cuda-pipeline", pipelineJob(ptx, "pipeline"), arrayOf(ElementType::I32, pipelineSums())});
  constexpr Product products[] = {
      {"wgmmaF16", f16, f16, 16},       {"wgmmaTransposed", bf16, bf16, 16},
      {"wgmmaRegisters", f16, f16, 16}, {"wgmmaTf32", tf32, tf32, 8},
      {"wgmmaFp8", e4m3, e5m2, 32},     {"wgmmaIntegers", s8, u8, 32},
      {"wgmmaBits", b1, b1, 256}};
  for (const Product &product : products) {
    Words out;
    for (unsigned at = 0; at < product.m * product.n; ++at)
      out.push_back(product.resultAt(at / product.n, at % product.n));
    cases.push_back(caseOf(ptx, {1, 128, 0, product.kernel}, product.input(), out));
  }
  return cases;
}

std::vector<KernelCase> blackwellCases(const std::string &ptx) {
  std::vector cases{tensorMemoryShapes(ptx)};
  constexpr Product products[] = {{"tcgen05F16", f16, f16, 16, 128, 32},
                                  {"tcgen05Transposed", bf16, bf16, 16, 64, 32},
                                  {"tcgen05Tf32", tf32, tf32, 8, 128, 32},
                                  {"tcgen05Integers", s8, u8, 32, 128, 32},
                                  {"tcgen05Fp6", e2m3, e3m2, 32, 128, 32},
                                  {"tcgen05Mxfp8", e4m3, e2m1, 32, 128, 32, 1, 1, 1, 2},
                                  {"tcgen05Mxfp4", e2m1, e2m1, 64, 128, 32, 1, 2},
                                  {"tcgen05Nvfp4", e2m1, e2m1, 64, 128, 32, 1, 4},
                                  {"tcgen05Pair", e4m3, e5m2, 32, 256, 32, 2},
                                  {"tcgen05FoldedPair", f16, f16, 16, 128, 32, 2}};
  for (const Product &product : products) {
    Words out(size_t{product.blocks} * 128 * 32);
    for (unsigned row = 0; row < product.m; ++row)
      for (unsigned column = 0; column < product.n; ++column)
        out[placeInTensorMemory(product, row, column)] = product.resultAt(row, column);
    cases.push_back(caseOf(ptx, {product.blocks, 128, 0, product.kernel, product.blocks},
                           product.input(), out));
  }
  return cases;
}

} // namespace irscope::test
