#pragma once

#include "parser/source/LinePrefix.h"
#include "parser/source/RowJoiner.h"
#include "parser/source/TextFilter.h"

#include <vector>

namespace irscope {

/// Undoes what was done to every line of a log: a prefix, padding, double spacing, no-break spaces
/// and wrapping. It takes whole lines.
class Layout : public TextFilter {
public:
  /// Learns all but the width from `sample`; a long line may first come much later.
  Layout(std::string_view sample, RowJoiner::Notice onWrapping);

  std::string_view apply(std::string_view lines, bool atEnd) override;

private:
  std::vector<Row> rowsOf(std::string_view lines);

  bool hasNoBreakSpaces_ = false;
  bool isPadded_ = false;
  bool isDoubleSpaced_ = false;

  std::optional<LinePrefix> prefix_;
  RowJoiner joiner_;

  bool withinRow_ = false;
  bool spacerFollows_ = false;

  std::string spaced_;
  std::string lines_;
};

} // namespace irscope
