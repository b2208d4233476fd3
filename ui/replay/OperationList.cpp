#include "ui/replay/OperationList.h"

#include "ui/common/PlainText.h"

namespace irscope::ui {
namespace {

constexpr int deepestIndent = 8;

Cell cellOf(const OperationList::Row &row, int column) {
  const auto &[execution, expected, repair] = row.operation;
  switch (column) {
  case OperationList::Line:
    return {execution.line != 0 ? QString::number(execution.line) : "–", Tone::Neutral};
  case OperationList::Role:
    return {row.role, row.tone};
  case OperationList::Operation:
    return QString(std::min(row.depth, deepestIndent), u' ') + displayText(execution.text);
  default:
    return displayText(describeResult(execution, expected));
  }
}

} // namespace

OperationList::OperationList(const char *name)
    : Listing(name, {{{}, Column::Kind::Number, 4},
                     {{}, Column::Kind::Badge, 9},
                     {{}, Column::Kind::Code},
                     {}}) {
  connect(this, &Listing::rowChosen, this, &OperationList::follow);
}

void OperationList::setOperations(int stage, std::vector<Row> rows) {
  stage_ = stage;
  rows_ = std::move(rows);
  setRows(rows_.size(), [this](int row, int column) { return cellOf(rows_[row], column); });
}

void OperationList::follow(int row) {
  const auto &[execution, expected, repair] = rows_[row].operation;
  markRow(row);
  if (execution.line == 0)
    return;
  std::string note;
  for (const std::string &fact :
       {describeResult(execution, expected), describeWhen(execution), describeRepair(repair)})
    note += (note.empty() || fact.empty() ? "" : "; ") + fact;
  Q_EMIT linkChosen({{stage_, execution.line}, rows_[row].tone, note});
}

} // namespace irscope::ui
