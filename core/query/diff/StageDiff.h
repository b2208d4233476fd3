#pragma once

#include "core/ir/SourceLocation.h"
#include "core/query/diff/Diff.h"
#include "core/query/module/StageText.h"

#include <functional>

namespace irscope {

/// Finds the locations in a text of one side of a stage.
using Locator =
    std::function<Result<TextLocations>(const Trace &, int stage, Side, std::string_view text)>;

/// How two stages are compared. Unless the mode is Text, locations are folded out of the lines and
/// become their `source`.
struct DiffMethod {
  DiffMethod(DiffMode way, Locator finder = {}) : mode(way), locator(std::move(finder)) {}

  DiffMode mode;
  /// Without one, a line has a source only where its own text defines that, which costs less.
  Locator locator;
};

/// What one stage changed. Fails with Unsupported, giving the reason, where the log does not show
/// the stage's input or its result.
Result<Diff> diffStage(const Trace &trace, int stage, Extent extent, const DiffMethod &how);

/// The whole module after one stage against the whole module after another, of any trace.
Result<Diff> diffStages(const Trace &fromTrace, int from, const Trace &toTrace, int to,
                        const DiffMethod &how);

/// The unit that stage `to` dumped, against the one of its name after `from`, or against nothing
/// where there is none. For a dump of the whole module, it is diffStages().
/// `fromSymbol` is the unit's name in `fromTrace`, where that is another.
Result<Diff> diffUnits(const Trace &fromTrace, int from, const Trace &toTrace, int to,
                       const DiffMethod &how, const std::optional<std::string> &fromSymbol = {});

} // namespace irscope
