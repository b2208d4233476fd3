#pragma once

#include <cstddef>
#include <cstring>
#include <span>

/// Most accesses in bulk have 16 bytes, for which a loop or a call of the C library costs more than
/// the work.
namespace irscope::emulator {

/// Calls `work(count)`, which is then compiled once more for that size.
template <typename Work> [[gnu::always_inline]] inline auto withCount(size_t count, Work work) {
  return count == 16 ? work(std::integral_constant<size_t, 16>()) : work(count);
}

inline void copyFew(std::byte *to, const std::byte *from, size_t count) {
  // The compiler would merge two calls of memcpy into the general one.
  using Line [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]] = char;
  if (count == sizeof(Line))
    *reinterpret_cast<Line *>(to) = *reinterpret_cast<const Line *>(from);
  else
    std::memcpy(to, from, count);
}

inline void fillFew(std::byte *to, size_t count, std::byte value) {
  withCount(count, [&](auto size) { std::memset(to, static_cast<int>(value), size); });
}

inline bool anyBits(std::span<const std::byte> bytes) {
  return withCount(bytes.size(), [&](auto size) {
    std::byte any{};
    for (size_t index = 0; index < size; ++index)
      any |= bytes[index];
    return any != std::byte{};
  });
}

} // namespace irscope::emulator
