#pragma once

#include "core/support/Result.h"

#include <stop_token>
#include <vector>

namespace irscope::ui {

class LazyHistory;

/// The filter of the stage list, as the user set it.
struct TypedFilter {
  enum class Verdicts { All, AllButNoOps, Changed, NoOps, Unknown, Failed };

  /// `@symbol`, `pass:cse`, `verdict:changed` and `12-80` are the options of `passes`. Any other
  /// word must occur in the pass or the function.
  std::string words;
  Verdicts verdicts = Verdicts::All;

  bool keepsAll() const {
    return verdicts == Verdicts::All && words.find_first_not_of(' ') == std::string::npos;
  }
};

/// The numbers of the stages that it keeps, rising, and from 1. Not for the UI thread.
Result<std::vector<int>> applyFilter(const TypedFilter &typed, LazyHistory &history,
                                     const std::stop_token &stop);

} // namespace irscope::ui
