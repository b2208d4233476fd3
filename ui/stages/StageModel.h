#pragma once

#include "actions/replay/BisectAction.h"
#include "ui/common/Badges.h"
#include "ui/stages/StageTree.h"

#include <QAbstractTableModel>

namespace irscope::ui {

class TraceMeasures;

/// The nodes of a StageTree that no closed node hides, a row each. Qt's tree view would take time
/// for every open node, and a log may have tens of thousands.
class StageModel : public QAbstractTableModel {
public:
  enum Column { Name, Change, Replayed, ColumnCount };
  /// The row's stage, or a group's first.
  static constexpr int stageRole = Qt::UserRole;

  StageModel(const TraceMeasures &measures, QObject *parent);

  /// Runs of no-ops start closed. Nodes that the user toggled stay so if `sameLog`.
  void setTree(StageTree tree, bool sameLog);
  const StageTree &tree() const { return tree_; }
  const StageTree::Node &nodeAt(int row) const { return tree_.nodes()[rows_[row]]; }
  /// The stage's row, or that of the closed node that hides it; -1 where the filter drops it.
  int rowOf(int stage) const;
  /// -1 at the top.
  int parentRow(int row) const;

  bool canOpen(int row) const { return nodeAt(row).end > rows_[row] + 1; }
  bool isOpen(int row) const { return open_[rows_[row]]; }
  void setOpen(int row, bool open);

  void setChecks(std::map<int, StageCheck> checks);
  /// For a closed node, the gravest among its stages.
  std::optional<Badge> replayBadge(int row) const;
  /// The lines added and removed, or else the verdict.
  std::vector<Badge> changeWords(int row) const;
  /// To be called when the measures have grown.
  void announceChanges();

  int rowCount(const QModelIndex &parent = {}) const override;
  int columnCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;

private:
  std::vector<int> openNodesIn(int first, int end) const;
  QString nameOf(const StageTree::Node &node) const;

  const TraceMeasures &measures_;
  StageTree tree_;
  std::vector<bool> open_;
  std::map<std::pair<StageTree::Node::Kind, int>, bool> toggled_;
  /// Nodes, in order.
  std::vector<int> rows_;
  std::map<int, StageCheck> checks_;
};

/// How a stage's replay is shown.
Badge badgeOf(const StageCheck &check);

} // namespace irscope::ui
