#pragma once

#include "actions/stages/PassesAction.h"

namespace irscope::ui {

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

/// What `passes` is asked for the same stages of this trace.
PassesRequest requestOf(const TypedFilter &typed, const Trace &trace);

} // namespace irscope::ui
