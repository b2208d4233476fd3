#pragma once

#include "replay/run/emulator/instructions/InstructionTable.h"
#include "replay/run/emulator/machine/Vectors.h"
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

/// Gives some lanes of a register the value `compute(lane)`, which may read that register.
template <typename Compute>
INLINED inline void setLanes(uint64_t *out, LaneMask mask, Compute compute) {
  if (mask != allLanes)
    return forLanes(mask, [&](unsigned lane) INLINED { out[lane] = compute(lane); });
  // With all results before any store, the compiler can vectorize.
  std::array<uint64_t, warpSize> results;
  for (unsigned lane = 0; lane < warpSize; ++lane)
    results[lane] = compute(lane);
  __builtin_memcpy(out, results.data(), sizeof results);
}

namespace detail {

template <typename Out, typename... In> constexpr unsigned arity(Out (*)(In...)) {
  return sizeof...(In);
}

template <auto function, typename Out, typename... In, size_t... index>
INLINED inline uint64_t apply(Out (* /*function*/)(In...), const auto &operand,
                              std::index_sequence<index...> /*indexes*/) {
  return toBits(function(fromBits<In>(operand(index))...));
}

/// `operand` gives the bits of each source.
template <auto function> INLINED inline uint64_t apply(const auto &operand) {
  return apply<function>(function, operand, std::make_index_sequence<arity(function)>());
}

template <auto function>
void applyToLanes(Warp &warp, const Instruction &instruction, LaneMask mask) {
  static constexpr auto work = [](uint64_t *registers, const Instruction *step,
                                  LaneMask lanes) INLINED {
    std::array<const uint64_t *, arity(function)> in;
    for (size_t index = 0; index < in.size(); ++index)
      in[index] = registers + step->in[index];
    setLanes(registers + step->out[0], lanes, [&](unsigned lane) INLINED {
      return apply<function>([&](size_t index) INLINED { return in[index][lane]; });
    });
  };
  withWideVectors(work, warp.lanes(0), &instruction, mask);
}

template <auto function>
const LoneStep *applyAlone(const LoneStep *step, uint64_t *registers, LoneStep::Tally &tally) {
  registers[step->out] = apply<function>([&](size_t index) { return registers[step->in[index]]; });
  TAIL_CALL return step[1].run(step + 1, registers, tally);
}

} // namespace detail

/// The handler that applies a typed function to each lane, compiled for that function alone.
template <auto function>
inline constexpr Handler eachLane{detail::applyToLanes<function>, detail::applyAlone<function>};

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
