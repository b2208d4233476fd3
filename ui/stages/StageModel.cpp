#include "ui/stages/StageModel.h"

#include "ui/common/PlainText.h"
#include "ui/stages/Badges.h"

namespace irscope::ui {

void StageModel::setTrace(std::shared_ptr<const Trace> trace) {
  beginResetModel();
  trace_ = std::move(trace);
  listRows();
  endResetModel();
}

void StageModel::setHidingNoOps(bool hide) {
  beginResetModel();
  hidingNoOps_ = hide;
  listRows();
  endResetModel();
}

void StageModel::listRows() {
  rows_.clear();
  if (!trace_)
    return;
  for (const Stage &stage : trace_->stages()) {
    if (!hidingNoOps_ || !stage.didNothing())
      rows_.push_back(&stage);
  }
}

int StageModel::rowFrom(int stage) const {
  return std::ranges::lower_bound(rows_, stage, {}, &Stage::index) - rows_.begin();
}

int StageModel::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : rows_.size();
}

QVariant StageModel::data(const QModelIndex &index, int role) const {
  if (!index.isValid())
    return {};
  const Stage &stage = stageAt(index.row());
  if (role == Qt::DisplayRole)
    return displayText(stage.pass);
  if (role != Qt::ToolTipRole)
    return {};
  QStringList lines{displayText(stage.pass), displayText(stage.argument), unitOf(stage),
                    displayText(stage.reason)};
  lines.removeAll(QString());
  return plainToolTip(lines.join('\n'));
}

} // namespace irscope::ui
