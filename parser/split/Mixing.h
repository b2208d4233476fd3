#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace irscope {

inline constexpr std::string_view mixedText =
    "threads or processes have mixed their output within lines, and such text cannot be recovered";

/// The first line, from 0, of text in which the `[tag]` that debug output puts before each line
/// also stands in the middle of many.
std::optional<size_t> findMixedLine(std::string_view text);

/// Finds the stretch of a log in which several compilers were writing. A dump that a header
/// interrupts may just have been cut; one that goes on later was not.
class MixingDetector {
public:
  enum class Sign { Interruption, Remainder, OtherDamage };

  /// Gives the stretch's first line once it is proven, else 0.
  int64_t note(Sign sign, int64_t dumpLine);

  bool sawInterruption() const { return sawInterruption_; }

private:
  int64_t firstLine_ = 0;
  bool sawInterruption_ = false;
  bool isProven_ = false;
};

} // namespace irscope
