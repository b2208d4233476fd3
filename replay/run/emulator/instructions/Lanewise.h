#pragma once

#include "replay/run/emulator/instructions/InstructionTable.h"
#include "replay/run/emulator/machine/Warp.h"

#include <cmath>
#include <type_traits>
#include <utility>

namespace irscope::emulator {

/// The one NaN that single-precision instructions give.
inline constexpr uint32_t canonicalNan = 0x7fffffff;

template <typename T> T fromBits(uint64_t bits) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double>(bits);
  else
    return static_cast<T>(bits);
}

template <typename T> uint64_t toBits(T value) {
  if constexpr (std::is_same_v<T, float>)
    return std::isnan(value) ? canonicalNan : std::bit_cast<uint32_t>(value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<uint64_t>(value);
  else
    return static_cast<uint64_t>(value);
}

/// Up to 64.
constexpr uint64_t lowBits(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

/// From 1 to 64 bits.
constexpr uint64_t extend(uint64_t value, unsigned bits, bool isSigned) {
  const unsigned unused = 64 - bits;
  return isSigned ? static_cast<int64_t>(value << unused) >> unused : value << unused >> unused;
}

constexpr uint64_t extend(uint64_t value, Type type) {
  return extend(value, ptx::bitsOf(type), ptx::isSigned(type));
}

/// Holds every value of every integer type.
using Exact = __int128_t;

constexpr Exact exact(uint64_t value, Type type) {
  const uint64_t extended = extend(value, type);
  return ptx::isSigned(type) ? Exact{static_cast<int64_t>(extended)} : Exact{extended};
}

/// The nearest value of an integer type.
constexpr uint64_t saturated(Exact value, Type type) {
  const Exact highest = lowBits(ptx::bitsOf(type) - ptx::isSigned(type));
  const Exact lowest = ptx::isSigned(type) ? -highest - 1 : 0;
  return static_cast<uint64_t>(value < lowest ? lowest : value > highest ? highest : value);
}

namespace detail {

template <typename Out, typename... In> constexpr unsigned arity(Out (*)(In...)) {
  return sizeof...(In);
}

template <typename Out, typename... In, size_t... index>
[[gnu::always_inline]] inline void applyToLanes(Out (*function)(In...), Warp &warp,
                                                const Instruction &instruction, LaneMask mask,
                                                std::index_sequence<index...>) {
  const uint64_t *const in[] = {warp.lanes(instruction.in[index])...};
  uint64_t *const out = warp.lanes(instruction.out[0]);
  const auto result = [&](unsigned lane) {
    return toBits(function(fromBits<In>(in[index][lane])...));
  };
  if (mask != allLanes)
    return forLanes(mask, [&](unsigned lane) { out[lane] = result(lane); });
  // The destination may be a source. Four results before any store let the compiler vectorize.
  for (unsigned lane = 0; lane < warpSize; lane += 4) {
    const uint64_t results[] = {result(lane), result(lane + 1), result(lane + 2), result(lane + 3)};
    __builtin_memcpy(out + lane, results, sizeof results);
  }
}

} // namespace detail

/// The handler that applies a typed function to each lane, compiled for that function alone.
template <auto function>
[[gnu::always_inline]] inline void eachLane(Warp &warp, const Instruction &instruction,
                                            LaneMask mask) {
  detail::applyToLanes(function, warp, instruction, mask,
                       std::make_index_sequence<detail::arity(function)>());
}

/// While it lives, the host's arithmetic rounds in this way.
class RoundingScope {
public:
  explicit RoundingScope(Rounding rounding);
  ~RoundingScope();
  RoundingScope(const RoundingScope &) = delete;
  RoundingScope &operator=(const RoundingScope &) = delete;

private:
  bool changed_;
};

/// The handler that calls `instruction.scalar` for each lane, under the instruction's rounding.
void eachLaneScalar(Warp &warp, const Instruction &instruction, LaneMask mask);

/// For the forms that programs spend their time in.
template <auto function>
inline constexpr Semantics fast{decodePlain, detail::arity(function), eachLane<function>};

// Low bits of these depend only on low bits, so they serve every width.
inline uint64_t copyBits(uint64_t a) {
  return a;
}
inline uint64_t invertBits(uint64_t a) {
  return ~a;
}
inline uint64_t addBits(uint64_t a, uint64_t b) {
  return a + b;
}
inline uint64_t andBits(uint64_t a, uint64_t b) {
  return a & b;
}
inline uint64_t orBits(uint64_t a, uint64_t b) {
  return a | b;
}
inline uint64_t xorBits(uint64_t a, uint64_t b) {
  return a ^ b;
}

} // namespace irscope::emulator
