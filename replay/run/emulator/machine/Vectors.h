#pragma once

#include <cstdint>

// What a function for wider vectors calls must be inlined to be compiled for them too.
#define INLINED __attribute__((always_inline))
namespace irscope::emulator {

enum class Vectors : uint8_t { Portable, Avx2, Avx512 };

/// The widest that this processor has, unless IRSCOPE_VECTORS asks for `portable` or `avx2`.
extern const Vectors usedVectors;

#ifdef __x86_64__
namespace detail {

template <typename Work, typename... Arguments>
[[gnu::target("avx2,fma,f16c,bmi,bmi2,popcnt")]] auto withAvx2(const Work &work,
                                                               Arguments... arguments) {
  return work(arguments...);
}

template <typename Work, typename... Arguments>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl,fma,f16c,bmi,bmi2,popcnt")]] auto
withAvx512(const Work &work, Arguments... arguments) {
  return work(arguments...);
}

} // namespace detail
#endif

template <typename Work, typename... Arguments>
[[gnu::noinline]] auto withPortableVectors(const Work &work, Arguments... arguments) {
  return work(arguments...);
}

/// Runs an INLINED lambda, compiled for usedVectors. All give the same numbers.
template <typename Work, typename... Arguments>
INLINED inline auto withWideVectors(const Work &work, Arguments... arguments) {
#ifdef __x86_64__
  if (usedVectors == Vectors::Avx512)
    return detail::withAvx512(work, arguments...);
  if (usedVectors == Vectors::Avx2)
    return detail::withAvx2(work, arguments...);
#endif
  return withPortableVectors(work, arguments...);
}

} // namespace irscope::emulator
