#pragma once

#include "actions/replay/BisectAction.h"

// The report of a bisection, which the terminal and the page for a bug report both show.

namespace irscope {

/// Its text is laid out for a font of fixed width. It may quote a log, and is not yet escaped.
struct ReportSection {
  /// May be empty.
  std::string heading;
  std::string text;
  /// Takes the place of the text.
  std::optional<CulpritChange> change;
};

/// The first has the outcome. It costs a diff.
std::vector<ReportSection> describeBisection(const Trace &trace, const BisectReport &report,
                                             const TraceNames &names);

/// Safe for a terminal, where what `formatDiff` gives is. Of a long diff it has an excerpt.
std::string textOf(const std::vector<ReportSection> &sections,
                   const std::function<std::string(const Diff &)> &formatDiff);

} // namespace irscope
