#pragma once

#include "core/ir/IrLanguage.h"
#include "replay/bundle/Probes.h"

namespace irscope {

/// What the text says of the values on one line.
struct LineValues {
  /// Without its indentation.
  std::string text;
  /// What to probe. Its line is one of the same text.
  ProbeRequest probe;
  /// `%4`, or `%4#0` and `%4#1`.
  std::vector<std::string> results;
  /// Of the block, the loop or the function that begins there.
  std::vector<std::string> arguments;
};

/// Fails with BadInput where the text has no such line, or where nothing with a value begins on it.
Result<LineValues> readLineValues(const IrLanguage &language, std::string_view text, int line);

/// `%4`, `%4.1` for a member, `the value stored`.
std::string nameOf(const ProbeSite &site, const LineValues &line);

} // namespace irscope
