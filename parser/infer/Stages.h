#pragma once

#include "parser/infer/Wrappers.h"
#include "parser/split/LoggedDump.h"

#include <span>

namespace irscope {

/// Which unit of the program a dump shows.
struct Placement {
  UnitPath path;
  /// False where several units have the dump's name and the log does not settle which it is.
  bool certain = true;
};

/// Gives the path of a compilation's dump, by its number there.
using PathOf = std::function<const UnitPath &(int dump)>;

/// Pairs one compilation's Before dumps with their After dumps, finds which runs are nested in
/// which, and adds them to `contents`. A stage's `parent` is that stage's own dump; numbers and
/// verdicts are still open.
std::span<StageDraft> addStages(std::span<const LoggedDump> dumps, const PathOf &pathOf,
                                const WrapperTable &wrappers, TraceContents &contents);

} // namespace irscope
