#pragma once

#include "actions/Status.h"
#include "core/query/diff/Diff.h"
#include "core/query/module/StageText.h"

namespace irscope {

struct DiffRequest {
  int stage = 0;
  Extent extent = Extent::Unit;
  DiffMode mode = DiffMode::Structural;
};

struct StagePairRequest {
  int from = 0;
  int to = 0;
  /// Unit takes what `to` dumped, against the unit of that name after `from`.
  Extent extent = Extent::Whole;
  DiffMode mode = DiffMode::Structural;
  /// That unit's name on the `from` side, where it is another.
  std::optional<std::string> fromSymbol;
};

struct DiffReport {
  Stage stage;
  /// The second of a pair.
  std::optional<Stage> other;
  /// None where the log does not show both sides of the stage, for the reason below.
  std::optional<Diff> diff;
  std::string whyNoDiff;

  bool differs() const { return diff && diff->linesAdded + diff->linesRemoved > 0; }
};

/// What one stage changed. That the log cannot tell is an answer too, and is Qualified.
Result<Answer<DiffReport>> diffOneStage(const Trace &trace, const DiffRequest &request);

/// The IR after two stages, of one trace or two.
Result<Answer<DiffReport>> diffStagePair(const Trace &fromTrace, const Trace &toTrace,
                                         const StagePairRequest &request);

/// Each hunk has `context` unchanged rows around its changes.
std::string toJson(const DiffReport &report, int context);

/// `stage 3, CSE (cse) on func.func @f: no-op`, with the verdict's reason.
std::string describeOutcome(const Stage &stage);

inline constexpr std::string_view coarseDiffWarning =
    "the texts are too long and repetitive to align in full, so this diff is right but may be "
    "longer than needed";

} // namespace irscope
