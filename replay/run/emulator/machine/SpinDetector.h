#pragma once

#include <algorithm>
#include <cstdint>

namespace irscope::emulator {

/// Guesses whether a warp waits for another block, from its coming back to one global address again
/// and again. The guess decides only which block runs next.
class SpinDetector {
public:
  /// A volatile load, or an atomic that changed nothing. Brent's search for a cycle lets the loop
  /// read other addresses too.
  void notePoll(uint64_t address) {
    if (address == watched_) {
      ++returns_;
      others_ = 0;
    } else if (++others_ >= patience_) {
      watched_ = address;
      returns_ = others_ = 0;
      patience_ = std::min(2 * patience_, longestCycle);
    }
  }

  /// A loop with a fence may poll with plain loads, but it is more often at work.
  void noteFence() { ++fences_; }

  /// After a yes, it starts to count afresh.
  bool seemsToWait() {
    if (returns_ < 128 && fences_ < 4096)
      return false;
    returns_ = fences_ = 0;
    return true;
  }

private:
  static constexpr uint32_t longestCycle = 8192;

  uint64_t watched_ = 0;
  uint32_t returns_ = 0;
  uint32_t others_ = 0;
  uint32_t patience_ = 1;
  uint32_t fences_ = 0;
};

} // namespace irscope::emulator
