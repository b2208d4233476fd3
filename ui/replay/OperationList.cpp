#include "ui/replay/OperationList.h"

#include "ui/common/PlainText.h"

namespace irscope::ui {
namespace {

constexpr int deepestIndent = 8;

Cell cellOf(const OperationList::Row &row, int column) {
  const Execution &execution = row.execution;
  switch (column) {
  case OperationList::Line:
    return {execution.line != 0 ? QString::number(execution.line) : "–", Tone::Neutral};
  case OperationList::Role:
    return {row.role, row.tone};
  case OperationList::Operation:
    return QString(std::min(row.depth, deepestIndent), u' ') + displayText(execution.text);
  case OperationList::Result:
    return displayText(describeResult(execution, row.expected));
  default:
    return {displayText(describeWhen(execution)), Tone::Neutral};
  }
}

} // namespace

OperationList::OperationList(const char *name)
    : Listing(name, {{{}, Column::Kind::Number, 4},
                     {{}, Column::Kind::Badge, 9},
                     {{}, Column::Kind::Code},
                     {},
                     {}}) {
  connect(this, &Listing::rowChosen, this, &OperationList::follow);
}

void OperationList::setOperations(int stage, std::vector<Row> rows) {
  stage_ = stage;
  rows_ = std::move(rows);
  setRows(rows_.size(), [this](int row, int column) { return cellOf(rows_[row], column); });
}

void OperationList::follow(int row) {
  const auto &[execution, role, tone, expected, depth] = rows_[row];
  markRow(row);
  if (execution.line == 0)
    return;
  const std::string result = describeResult(execution, expected);
  const std::string when = describeWhen(execution);
  Q_EMIT linkChosen({{stage_, execution.line}, tone,
                     result + (result.empty() || when.empty() ? "" : "; ") + when});
}

} // namespace irscope::ui
