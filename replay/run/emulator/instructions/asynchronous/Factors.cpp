#include "replay/run/emulator/instructions/asynchronous/Factors.h"

#include "replay/run/emulator/instructions/FloatFormat.h"

namespace irscope::emulator {
namespace {

constexpr uint32_t addressMask = 0x3ffff;

uint32_t elementIn(const std::byte *chunk, unsigned index, unsigned bits) {
  __uint128_t all = 0;
  std::memcpy(&all, chunk, chunkBytes);
  return (all >> index * bits) & lowBits(bits);
}

void addIntegerProduct(const Factor &a, const Factor &b, bool saturates, std::span<uint32_t> sums) {
  const unsigned n = b.lines();
  // No sum of one instruction's products passes 2^24, so floats hold it exactly.
  std::vector<float> products(n);
  for (unsigned row = 0; row < a.lines(); ++row) {
    std::ranges::fill(products, 0);
    for (unsigned term = 0; term < a.k(); ++term) {
      const unsigned k = a.columns().empty() ? term : a.columns()[row * a.k() + term];
      for (unsigned column = 0; column < n; ++column)
        products[column] += a.values()[row * a.k() + term] * b.values()[k * n + column];
    }
    for (unsigned column = 0; column < n; ++column) {
      uint32_t &sum = sums[row * n + column];
      const int64_t total = static_cast<int32_t>(sum) + static_cast<int64_t>(products[column]);
      sum = saturates ? saturated(total, Type::S32) : total;
    }
  }
}

} // namespace

SharedMatrix SharedMatrix::from(uint64_t descriptor, unsigned rowBytes, unsigned pieceBytes,
                                bool transposed) {
  const auto field = [&](unsigned first) {
    return static_cast<uint32_t>(descriptor >> first << 4) & addressMask;
  };
  return {field(0),
          field(16),
          field(32),
          {rowBytes, pieceBytes, static_cast<unsigned>(descriptor >> 49 & 7)},
          transposed};
}

uint32_t SharedMatrix::chunkAddress(unsigned row, unsigned along) const {
  // Memory is tiled with atoms, each of which holds one turn of the swizzle.
  const unsigned atomRows = 128 / swizzle.pieceBytes;
  const unsigned atomChunks = swizzle.rowBytes / chunkBytes;
  const bool swapsStrides = transposed && atomChunks == 1;
  const uint32_t address = start + row % atomRows * swizzle.rowBytes +
                           along % atomChunks * chunkBytes +
                           row / atomRows * (swapsStrides ? leadingBytes : strideBytes) +
                           along / atomChunks * (swapsStrides ? strideBytes : leadingBytes);
  return swizzle.apply(address & addressMask);
}

void SharedMatrix::read(AsynchronousPort &port, unsigned rank, unsigned firstLine,
                        Factor &factor) const {
  const FactorType &type = factor.type();
  const unsigned rows = transposed ? factor.k() : factor.lines();
  const unsigned length = transposed ? factor.lines() : factor.k();
  for (unsigned row = 0; row < rows; ++row) {
    for (unsigned first = 0; first < length; first += type.perChunk) {
      const uint32_t address = transposed ? chunkAddress(row, (firstLine + first) / type.perChunk)
                                          : chunkAddress(firstLine + row, first / type.perChunk);
      const Payload chunk = port.readShared(inBlock(address, rank));
      for (unsigned index = 0; index < std::min(type.perChunk, length - first); ++index) {
        const unsigned line = transposed ? first + index : row;
        factor.set(line, transposed ? row : first + index, elementIn(chunk.data, index, type.bits));
        if (chunk.undefined != nullptr && elementIn(chunk.undefined, index, type.bits) != 0)
          factor.setUndefined(line, chunk.source);
      }
    }
  }
}

void addProduct(FloatProduct product, const Factor &a, const Factor &b, bool saturates,
                std::span<uint32_t> sums) {
  const std::optional<FactorFormat> aFormat = a.type().format;
  const std::optional<FactorFormat> bFormat = b.type().format;
  if (!aFormat || !bFormat)
    return addIntegerProduct(a, b, saturates, sums);
  product.aFormat = *aFormat;
  product.bFormat = *bFormat;
  product.m = a.lines();
  product.n = b.lines();
  product.k = b.k();
  product.a = a.values();
  product.b = b.values();
  product.columns = a.columns();
  const bool halves = product.accumulator == Type::F16;
  std::vector<float> values(sums.size());
  std::ranges::transform(sums, values.begin(), [&](uint32_t bits) {
    return halves ? halfToFloat(bits) : fromBits<float>(bits);
  });
  accumulateProduct(product, values);
  std::ranges::transform(values, sums.begin(),
                         [&](float value) { return halves ? floatToHalf(value) : toBits(value); });
}

} // namespace irscope::emulator
