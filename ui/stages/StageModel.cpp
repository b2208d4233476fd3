#include "ui/stages/StageModel.h"

#include "ui/common/PlainText.h"
#include "ui/stages/StageWords.h"
#include "ui/stages/TraceMeasures.h"

namespace irscope::ui {

using Kind = StageTree::Node::Kind;

namespace {

QString explain(const StageCheck &check) {
  QStringList lines;
  if (!check.reason.empty())
    lines << displayText(check.reason);
  if (check.clearance == Clearance::Unchecked)
    lines << "Unchecked: " + displayText(describe(check.doubt), 800);
  return lines.join('\n');
}

} // namespace

Badge badgeOf(const StageCheck &check) {
  const StageStatus status = check.status;
  // That a stage is right says less than what became of its pass.
  if (check.clearance != Clearance::Needless && (!hasRun(status) || status == StageStatus::Ok))
    return {displayText(nameOf(check.clearance)),
            check.clearance == Clearance::Cleared     ? Tone::Success
            : check.clearance == Clearance::Unchecked ? Tone::Warning
                                                      : Tone::Error};
  if (status == StageStatus::Skipped)
    return {};
  const Tone tone = status == StageStatus::Ok            ? Tone::Success
                    : status == StageStatus::Unsupported ? Tone::Neutral
                    : status == StageStatus::Error       ? Tone::Warning
                                                         : Tone::Error;
  return {displayText(nameOf(status)), tone};
}

StageModel::StageModel(const TraceMeasures &measures, QObject *parent)
    : QAbstractTableModel(parent), measures_(measures) {}

void StageModel::setTree(StageTree tree, bool sameLog) {
  beginResetModel();
  tree_ = std::move(tree);
  if (!sameLog)
    toggled_.clear();
  open_.clear();
  for (const StageTree::Node &node : tree_.nodes()) {
    const auto chosen = toggled_.find({node.kind, node.stage});
    open_.push_back(chosen != toggled_.end() ? chosen->second : node.kind != Kind::NoOps);
  }
  rows_ = openNodesIn(0, tree_.nodes().size());
  endResetModel();
}

std::vector<int> StageModel::openNodesIn(int first, int end) const {
  std::vector<int> nodes;
  for (int node = first; node < end; node = open_[node] ? node + 1 : tree_.nodes()[node].end)
    nodes.push_back(node);
  return nodes;
}

int StageModel::rowOf(int stage) const {
  return std::ranges::upper_bound(rows_, tree_.nodeOf(stage)) - rows_.begin() - 1;
}

int StageModel::parentRow(int row) const {
  return std::ranges::upper_bound(rows_, nodeAt(row).parent) - rows_.begin() - 1;
}

void StageModel::setOpen(int row, bool open) {
  if (!canOpen(row) || isOpen(row) == open)
    return;
  const StageTree::Node &node = nodeAt(row);
  const std::vector<int> inside = openNodesIn(rows_[row] + 1, node.end);
  const auto after = rows_.begin() + row + 1;
  open_[rows_[row]] = open;
  toggled_[{node.kind, node.stage}] = open;
  if (open) {
    beginInsertRows({}, row + 1, row + inside.size());
    rows_.insert(after, inside.begin(), inside.end());
    endInsertRows();
  } else {
    beginRemoveRows({}, row + 1, row + inside.size());
    rows_.erase(after, after + inside.size());
    endRemoveRows();
  }
  Q_EMIT dataChanged(index(row, Name), index(row, Replayed));
}

void StageModel::setChecks(std::map<int, StageCheck> checks) {
  checks_ = std::move(checks);
  announceChanges();
}

void StageModel::announceChanges() {
  if (!rows_.empty())
    Q_EMIT dataChanged(index(0, Change), index(rowCount() - 1, Replayed));
}

std::optional<Badge> StageModel::replayBadge(int row) const {
  std::optional<Badge> gravest;
  const int end = checks_.empty() ? 0 : isOpen(row) ? rows_[row] + 1 : nodeAt(row).end;
  for (int node = rows_[row]; node < end; ++node) {
    const auto check = checks_.find(tree_.nodes()[node].stage);
    if (tree_.nodes()[node].kind != Kind::Stage || check == checks_.end())
      continue;
    if (const Badge badge = badgeOf(check->second);
        !badge.text.isEmpty() && (!gravest || badge.tone > gravest->tone))
      gravest = badge;
  }
  return gravest;
}

std::vector<Badge> StageModel::changeWords(int row) const {
  const StageTree::Node &node = nodeAt(row);
  if (node.kind != Kind::Stage)
    return {};
  const Stage &stage = tree_.stage(node.stage);
  const std::optional<LineCounts> lines = measures_.linesOf(node.stage);
  if (!lines || lines->added + lines->removed == 0 || stage.failed || stage.cosmetic)
    return {mainBadgeOf(stage)};
  const auto brief = [](int count) {
    return count < 10'000 ? QString::number(count) : QString::number(count / 1000) + 'k';
  };
  std::vector<Badge> words;
  if (lines->added > 0)
    words.push_back({'+' + brief(lines->added), Tone::Success});
  if (lines->removed > 0)
    words.push_back({"−" + brief(lines->removed), Tone::Error});
  return words;
}

QString StageModel::nameOf(const StageTree::Node &node) const {
  const Stage &stage = tree_.stage(node.stage);
  switch (node.kind) {
  case Kind::Compilation:
    return QString("Compilation %1").arg(stage.compilation);
  case Kind::Unit:
    return symbolOf(stage);
  case Kind::NoOps:
    return counted(node.stageCount, "no-op", "no-ops");
  case Kind::Stage:
    break;
  }
  return passOf(stage);
}

int StageModel::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : rows_.size();
}

int StageModel::columnCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : ColumnCount;
}

QVariant StageModel::data(const QModelIndex &index, int role) const {
  if (!index.isValid())
    return {};
  const StageTree::Node &node = nodeAt(index.row());
  if (role == stageRole)
    return node.stage;
  if (role == Qt::ToolTipRole && node.kind == Kind::Unit)
    return plainToolTip(fullUnitOf(tree_.stage(node.stage)));
  if (role == Qt::ToolTipRole && node.kind == Kind::Stage) {
    const auto check = checks_.find(node.stage);
    if (index.column() == Replayed && check != checks_.end())
      if (const QString why = explain(check->second); !why.isEmpty())
        return plainToolTip(why);
    return plainToolTip(describe(tree_.stage(node.stage)));
  }
  if (role != Qt::DisplayRole)
    return {};
  if (index.column() == Name)
    return nameOf(node);
  if (index.column() == Replayed)
    return replayBadge(index.row()).value_or(Badge()).text;
  QStringList words;
  for (const Badge &word : changeWords(index.row()))
    words << word.text;
  return words.join(' ');
}

} // namespace irscope::ui
