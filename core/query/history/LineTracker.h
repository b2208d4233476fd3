#pragma once

#include "core/query/diff/Diff.h"
#include "core/query/history/Blame.h"
#include "core/query/history/TrackedText.h"

#include <map>

namespace irscope {

/// Carries the history of each line of some symbols from version to version.
class LineTracker {
public:
  /// `trace` must outlive the tracker.
  explicit LineTracker(const Trace &trace) : trace_(trace), text_(trace.pieces()) {}

  /// Takes a symbol's next version. endDump() must follow those of a dump, and precede the same
  /// symbol's next.
  Result<void> take(SymbolId id, Language language, const Version &version);
  /// Gives a line that only moved, within a symbol or to another, its earlier history.
  void endDump();

  /// One for each line of the symbol's own text.
  const std::vector<LineHistory> &linesOf(SymbolId id) { return symbols_[id].lines; }
  /// Gives the lines in a dump of one of the symbol's loops the histories that they still lack.
  void blameLoop(SymbolId id, std::span<const std::string_view> lines,
                 std::span<LineHistory> histories);

private:
  struct Tracked {
    AliasedText text;
    std::vector<LineHistory> lines;
    /// What loop passes have done since the function's last dump, by the shapes of the lines.
    std::unordered_map<uint64_t, LineOrigin> loopEdits;
  };

  Result<void> takeFragment(Tracked &tracked, const Version &version);

  const Trace &trace_;
  TrackedText text_;
  std::map<SymbolId, Tracked> symbols_;
  /// The lines that the dump at hand has lost and gained, by their shapes.
  /// Where several of a shape have gone, there is no telling which is which, and it has none.
  std::unordered_map<uint64_t, LineHistory> removed_;
  std::vector<std::pair<uint64_t, LineHistory *>> added_;
};

} // namespace irscope
