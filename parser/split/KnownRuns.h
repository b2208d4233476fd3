#pragma once

#include "core/ir/DumpBody.h"

#include <cstdint>
#include <string>
#include <vector>

namespace irscope {

/// Most of a dump repeats the one before it. This keeps that one's functions, as runs of lines that
/// needed no second look, so that the same bytes need no first look either.
class KnownRuns {
public:
  struct Run {
    std::string text;
    int64_t lineCount = 0;
    /// The dump's state before and after them.
    std::unique_ptr<DumpBody> before, after;
  };

  void beginDump() {
    next_ = 0;
    keptBytes_ = 0;
  }

  /// The run that `text` starts with, if it was met in this state and as the same function of a
  /// dump.
  const Run *find(std::string_view text, const DumpBody &state) const {
    if (next_ >= runs_.size())
      return nullptr;
    const Run &run = runs_[next_];
    return run.before && text.starts_with(run.text) && state.equals(*run.before) ? &run : nullptr;
  }

  /// Goes on to the next function, and leaves what is known of this one.
  void skip() { keptBytes_ += next_ < runs_.size() ? runs_[next_++].text.size() : 0; }

  /// Goes on likewise, with this in its place.
  void keep(std::string_view text, int64_t lineCount, std::unique_ptr<DumpBody> before,
            const DumpBody &after) {
    constexpr size_t limitBytes = 16 << 20;
    if (keptBytes_ + text.size() > limitBytes)
      return runs_.resize(next_);
    runs_.resize(std::max(runs_.size(), next_ + 1));
    runs_[next_] = {std::string(text), lineCount, std::move(before), after.clone()};
    skip();
  }

private:
  std::vector<Run> runs_;
  size_t next_ = 0;
  size_t keptBytes_ = 0;
};

} // namespace irscope
