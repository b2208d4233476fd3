#pragma once

#include "core/query/diff/Diff.h"
#include "core/query/history/Blame.h"
#include "core/query/history/PartText.h"

#include <map>

namespace irscope {

/// Carries the history of each line of some parts from version to version.
class LineTracker {
public:
  /// `trace` must outlive the tracker.
  explicit LineTracker(const Trace &trace) : trace_(trace), text_(trace.pieces()) {}

  /// Takes a part's next version. endDump() must follow those of a dump, and precede the same
  /// part's next.
  Result<void> take(PartId id, Language language, const Version &version);
  /// Gives a line that only moved, within a part or to another, its earlier history.
  void endDump();

  /// One for each line of the part's own text.
  const std::vector<LineHistory> &linesOf(PartId id) { return parts_[id].lines; }
  /// Gives the lines in a dump of one of the part's loops the histories that they still lack.
  void blameLoop(PartId id, std::span<const std::string_view> lines,
                 std::span<LineHistory> histories);

private:
  struct Tracked {
    AliasedText text;
    std::vector<LineHistory> lines;
    /// What loop passes have done since the function's last dump, by the shapes of the lines.
    std::unordered_map<uint64_t, LineOrigin> loopEdits;
  };

  Result<void> takeFragment(Tracked &part, const Version &version);

  const Trace &trace_;
  PartText text_;
  std::map<PartId, Tracked> parts_;
  /// The lines that the dump at hand has lost and gained, by their shapes.
  /// Where several of a shape have gone, there is no telling which is which, and it has none.
  std::unordered_map<uint64_t, LineHistory> removed_;
  std::vector<std::pair<uint64_t, LineHistory *>> added_;
};

} // namespace irscope
