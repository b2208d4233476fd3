#pragma once

#include "core/query/module/StageText.h"

#include <optional>
#include <stop_token>

namespace irscope {

struct NumberedLine {
  int number = 0;
  /// Trimmed, and without its locations.
  std::string text;
};

/// What a line was before a pass, or became after one.
struct Counterparts {
  enum class Basis {
    Same,   ///< The diff pairs the two, and they are the same.
    Edited, ///< The diff pairs the two.
    Source, ///< The pass rewrote these lines, and they have the same source location.
    None,   ///< The pass made the line or removed it, as far as the log shows.
  };

  /// The lines are those of `show` for this side of this stage.
  int stage = 0;
  Side side = Side::After;
  Basis basis = Basis::None;
  std::vector<NumberedLine> lines;
};

/// `same`, `edited`, `source` or `none`.
std::string_view nameOf(Counterparts::Basis basis);

/// Follows a line of `show` across the nearest pass that changed a unit which holds it: back to
/// that pass's input, or on to its result, as `towards` says. None where there is no such pass.
Result<std::optional<Counterparts>> findCounterparts(const Trace &trace, int stage, Side side,
                                                     int line, Side towards,
                                                     const std::stop_token &stop = {});

} // namespace irscope
