#include "ui/code/Anchor.h"

#include "core/query/diff/FollowLine.h"

namespace irscope::ui {
namespace {

/// For a row that lacks this side, that of the row that takes its place.
int lineNear(const Document &document, size_t row, Side side) {
  for (; row < document.diff.rows.size(); ++row)
    if (const int number = document.line(row, side).number)
      return number;
  return 0;
}

} // namespace

std::optional<Anchor> follow(const Anchor &anchor, const SharedDocument &document, bool later) {
  if (!document || document->language != anchor.document->language ||
      (anchor.hold == Anchor::Hold::Loose && !document->hunks.empty()))
    return std::nullopt;
  // The sides that face each other are the same text when the stages are neighbours.
  const Side from = later || !anchor.document->twoSided ? Side::After : Side::Before;
  const Side to = later && document->twoSided ? Side::Before : Side::After;
  const int line = lineNear(*anchor.document, anchor.row, from);
  if (line == 0)
    return std::nullopt;
  const std::optional<size_t> row = document->rowOf(
      followLine(anchor.document->text(from), line, document->text(to), document->language)
          .value_or(0),
      to);
  if (!row)
    return std::nullopt;
  return Anchor{document, *row, anchor.linesAbove, anchor.hold};
}

} // namespace irscope::ui
