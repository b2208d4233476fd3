#include "ui/replay/ArrayModel.h"

#include "replay/bundle/Summary.h"
#include "ui/common/Theme.h"

#include <QPalette>

#include <cmath>

namespace irscope::ui {

void ArrayModel::setPlane(ArrayPlane plane) {
  beginResetModel();
  plane_ = std::move(plane);
  endResetModel();
}

int ArrayModel::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : std::min(plane_.rows, maxRows);
}

int ArrayModel::columnCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : std::min(plane_.columns, maxColumns);
}

QVariant ArrayModel::data(const QModelIndex &index, int role) const {
  const auto position =
      index.isValid() ? plane_.positionOf(index.row(), index.column()) : std::nullopt;
  if (!position)
    return {};
  const Array &array = *plane_.array;
  if (role == Qt::DisplayRole)
    return isFloat(array.type) ? QString::number(array.at(*position), 'g', 5)
                               : QString::fromStdString(formatElement(array, *position));
  if (role == Qt::ToolTipRole)
    return QString::fromStdString(plane_.describe(*position));
  if (role == Qt::TextAlignmentRole)
    return (Qt::AlignRight | Qt::AlignVCenter).toInt();
  if (role == Qt::ForegroundRole && !std::isfinite(array.at(*position)))
    return colorsFor(QPalette()).error;
  if (role == Qt::BackgroundRole && plane_.differsAt(*position))
    return colorsFor(QPalette()).removedMark;
  return {};
}

QVariant ArrayModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role == Qt::ForegroundRole)
    return colorsFor(QPalette()).muted;
  if (role != Qt::DisplayRole || plane_.rows == 0)
    return {};
  if (plane_.array->shape.size() > 1)
    return QString::number(section);
  return orientation == Qt::Horizontal ? QString("+%1").arg(section)
                                       : QString::number(section * plane_.columns);
}

} // namespace irscope::ui
