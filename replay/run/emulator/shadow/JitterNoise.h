#pragma once

#include <cstdint>
#include <initializer_list>

namespace irscope::emulator {

/// The same scattered bits for the same words, by the finalizer of SplitMix64.
constexpr uint64_t jitterNoise(std::initializer_list<uint64_t> words) {
  uint64_t bits = 0;
  for (const uint64_t word : words) {
    bits += word;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    bits ^= bits >> 31;
  }
  return bits;
}

} // namespace irscope::emulator
