#pragma once

#include <cstdint>
#include <string_view>

/// What instrumented PTX and the emulator agree on. docs/internals/instrumentation.md lists the
/// pseudo-instructions.
namespace irscope::shadow {

/// Why bits are undefined; zero where none is. It is the number of a site and the flags below. Of
/// two causes the greater counts, so poison prevails. The low byte is zero.
using Cause = uint32_t;

inline constexpr Cause poisonFlag = 1U << 31;
/// Only in memory: the byte belongs to a stack object outside its lifetime.
inline constexpr Cause deadFlag = 1U << 30;
inline constexpr Cause siteStep = 1U << 8;
inline constexpr Cause siteBits = deadFlag - siteStep;

/// These sites are no operations of the program.
inline constexpr Cause nanBits = 1 * siteStep;
inline constexpr Cause unwritten = 2 * siteStep;
inline constexpr Cause firstOwnSite = 3 * siteStep;

/// Instrumented PTX ends in a line for each site: this, its Cause in decimal, a space and its text.
inline constexpr std::string_view siteLine = "\n// irscope.site ";

} // namespace irscope::shadow
