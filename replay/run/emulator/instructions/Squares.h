#pragma once

#include "replay/run/emulator/instructions/Matrix.h"

#include <cstring>

/// The usual fragments are made of squares of 8 by 8, each in one register of 16-bit elements or in
/// two of 32-bit ones. Those move to and from a matrix as whole vectors.
namespace irscope::emulator {
namespace detail {

constexpr size_t squareSide = 8;
/// Row by row.
template <typename T> using Square = std::array<T, squareSide * squareSide>;

template <size_t... index>
INLINED inline void transpose(Square<uint16_t> &square, std::index_sequence<index...> /*indexes*/) {
  uint16_t vector __attribute__((vector_size(sizeof square)));
  std::memcpy(&vector, &square, sizeof square);
  vector = __builtin_shufflevector(vector, vector,
                                   ((index % squareSide * squareSide) + (index / squareSide))...);
  std::memcpy(&square, &vector, sizeof square);
}

template <typename Bits>
INLINED inline void orient(const Fragment &fragment, Square<Bits> &square) {
  if constexpr (sizeof(Bits) == 2)
    if (fragment.hasTransposedSquares)
      transpose(square, std::make_index_sequence<squareSide * squareSide>());
}

/// Holds a lane's two neighbours.
template <typename Bits> using Pair = std::conditional_t<sizeof(Bits) == 2, uint32_t, uint64_t>;

} // namespace detail

/// As unpack(), where the elements are `Bits`. Sets `matrix[position]` to `convert(bits)`.
template <typename Bits, typename T, typename Convert>
INLINED inline void unpackSquares(Warp &warp, const Fragment &fragment, T *matrix,
                                  Convert convert) {
  using namespace detail;
  constexpr size_t registers = sizeof(Bits) / 2;
  if (fragment.squareStride == 0)
    return unpack(warp, fragment,
                  [&](unsigned position, Bits bits) { matrix[position] = convert(bits); });
  for (size_t index = 0; index < fragment.registers.size(); index += registers) {
    const uint64_t *const low = warp.lanes(fragment.registers[index]);
    const uint64_t *const high = warp.lanes(fragment.registers[index + registers - 1]);
    std::array<Pair<Bits>, warpSize> pairs;
    for (unsigned lane = 0; lane < warpSize; ++lane)
      pairs[lane] = static_cast<uint32_t>(low[lane]) | high[lane] << 32;
    auto bits = std::bit_cast<Square<Bits>>(pairs);
    orient(fragment, bits);
    Square<T> elements;
    for (size_t at = 0; at < elements.size(); ++at)
      elements[at] = convert(bits[at]);
    T *const corner = matrix + fragment.elementPositions[index * 2 / registers];
    for (size_t row = 0, stride = fragment.squareStride; row < squareSide; ++row)
      std::memcpy(corner + (row * stride), &elements[row * squareSide], squareSide * sizeof(T));
  }
}

/// As pack(), from a row of T at `matrix`.
template <typename Bits, typename T, typename Convert>
INLINED inline void packSquares(Warp &warp, const Fragment &fragment, const void *matrix,
                                Convert convert) {
  using namespace detail;
  constexpr size_t registers = sizeof(Bits) / 2;
  const auto copy = [&](T *to, size_t position, size_t count) INLINED {
    std::memcpy(to, static_cast<const std::byte *>(matrix) + (position * sizeof(T)),
                count * sizeof(T));
  };
  if (fragment.squareStride == 0)
    return pack(warp, fragment, [&](unsigned position) -> uint64_t {
      T element;
      copy(&element, position, 1);
      return convert(element);
    });
  for (size_t index = 0; index < fragment.registers.size(); index += registers) {
    Square<T> elements;
    const size_t corner = fragment.elementPositions[index * 2 / registers];
    for (size_t row = 0; row < squareSide; ++row)
      copy(&elements[row * squareSide], corner + (row * fragment.squareStride), squareSide);
    Square<Bits> bits;
    for (size_t at = 0; at < bits.size(); ++at)
      bits[at] = convert(elements[at]);
    orient(fragment, bits);
    const auto pairs = std::bit_cast<std::array<Pair<Bits>, warpSize>>(bits);
    for (size_t half = 0; half < registers; ++half)
      setLanes(warp.lanes(fragment.registers[index + half]), allLanes, [&](unsigned lane) INLINED {
        return static_cast<uint32_t>(uint64_t{pairs[lane]} >> 32 * half);
      });
  }
}

} // namespace irscope::emulator
