#pragma once

#include "core/query/history/History.h"

#include <array>

namespace irscope {

/// What a filter takes as a verdict. A stage that failed has one of the other three too.
inline constexpr std::array<std::string_view, 4> verdictWords{"changed", "no-op", "unknown",
                                                              "failed"};

/// A stage passes where it meets every field that is set, and any one entry of a list.
///
/// A pass or a symbol is taken as it stands where the log has it. Failing that, a pass may be
/// spelled another way (`early-cse` for `EarlyCSEPass`), a symbol may be a C++ name without its
/// parameters, and either may have `*` for any text.
struct StageFilter {
  /// By name or by argument.
  std::vector<std::string> passes;
  /// As printed or demangled. Each also takes the stages on whatever it holds.
  std::vector<std::string> symbols;
  /// Of `verdictWords`.
  std::vector<std::string> verdicts;
  std::optional<int> from;
  std::optional<int> to;
  bool hidesNoOps = false;
  /// For a name that is still being typed: in the last resort, it may be any part of one.
  bool takesParts = false;
  /// Each must occur in the pass or the symbol, as findTyped() looks for it.
  std::vector<std::string> words;

  /// Whether it asks for more than `hidesNoOps`.
  bool narrows() const {
    return !passes.empty() || !symbols.empty() || !verdicts.empty() || from || to || !words.empty();
  }
};

struct StageSelection {
  /// Their numbers, rising.
  std::vector<int> stages;
  /// For each name that the log lacks, and for an empty list, what to try. Not yet escaped.
  std::vector<std::string> hints;
};

/// `history` may be null where the filter has no symbols. Fails with BadInput on an empty name, or
/// on a range that is backwards or not in the trace.
Result<StageSelection> selectStages(const Trace &trace, const History *history,
                                    const StageFilter &filter);

} // namespace irscope
