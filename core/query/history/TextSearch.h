#pragma once

#include "core/query/history/History.h"

namespace irscope {

struct Pattern {
  /// In RE2's syntax. It is matched within one line.
  std::string text;
  /// Take the text as it is.
  bool fixed = false;
  bool ignoreCase = false;
};

/// A stage at which the number of matching lines changes in some symbol.
struct Sighting {
  int stage = 0;
  /// Never Spelling.
  Cause cause = Cause::Pass;
  int appeared = 0;
  int disappeared = 0;
  /// In the whole program after the stage, as far as the log has shown it.
  int total = 0;
  /// One of each, trimmed, with the symbol that it stands in; or empty.
  std::string newLine;
  std::string oldLine;
  std::string symbol;
};

/// In the order of the stages. A line also matches where an alias in it does, since MLIR prints an
/// attribute by its alias in one dump and in full in the next. Fails with BadInput on a bad
/// pattern.
Result<std::vector<Sighting>> findText(const Trace &trace, const History &history,
                                       const Pattern &pattern, const std::stop_token &stop = {});

} // namespace irscope
