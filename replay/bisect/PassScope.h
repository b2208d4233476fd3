#pragma once

#include "core/trace/Trace.h"

#include <map>

namespace irscope::bisection {

/// How much of a pass's work the dumps show, and when.
struct PassScope {
  /// The first stage whose program holds all of it; none where the log ends before. It is a later
  /// one for a pass that dumps only a loop, for one in a nested compile, and for one on Machine IR,
  /// whose work only shipped PTX shows.
  std::optional<int> shownAt;
  bool dumpsLoop = false;
  /// No dump before it shows the whole program.
  bool precedesProgram = false;
  /// Some dump shows the unit that it started from.
  bool hasInput = false;
  /// Some dump shows what it left.
  bool hasResult = false;
  /// Its dump is the first of the whole program, and it has no Before dump.
  bool revealsProgram = false;
  /// Its dump; null where that is the whole program.
  UnitPtr part;

  bool defines(std::string_view symbol) const;
};

/// By stage, for the passes of a compilation up to `last` that are no no-ops.
using PassScopes = std::map<int, PassScope>;

Result<PassScopes> passScopesOf(const Trace &trace, int compilation, int last);

/// The same for the stages of a nested compile, whose module stands for the program.
Result<PassScopes> nestedScopesOf(const Trace &trace, int first, int last);

} // namespace irscope::bisection
