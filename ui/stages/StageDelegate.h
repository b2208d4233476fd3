#pragma once

#include <QAbstractItemDelegate>

namespace irscope::ui {

class Navigator;
class StageModel;

/// Paints a row of the stage tree on one line: its number, its place in the tree, and its name.
class StageDelegate : public QAbstractItemDelegate {
public:
  StageDelegate(StageModel *model, const Navigator &navigator);

  /// Where a row's arrow or dot stands, within the first cell.
  QRect markerOf(const QRect &cell, const QFontMetrics &metrics, int row) const;

  QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex &index) const override;
  void paint(QPainter *painter, const QStyleOptionViewItem &option,
             const QModelIndex &index) const override;

private:
  void paintMarker(QPainter &painter, const QStyleOptionViewItem &option, int row) const;
  void paintName(QPainter &painter, const QStyleOptionViewItem &option,
                 const QModelIndex &index) const;

  const StageModel &model_;
  const Navigator &navigator_;
};

} // namespace irscope::ui
