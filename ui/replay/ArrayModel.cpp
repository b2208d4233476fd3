#include "ui/replay/ArrayModel.h"

#include "replay/bundle/Summary.h"
#include "ui/common/Theme.h"

#include <QPalette>

#include <cmath>

namespace irscope::ui {
namespace {

constexpr size_t vectorColumns = 8;

} // namespace

void ArrayModel::setArray(std::shared_ptr<const Array> array) {
  beginResetModel();
  array_ = std::move(array);
  rows_ = columns_ = 0;
  if (const size_t count = array_ ? array_->elementCount() : 0) {
    columns_ = array_->shape.size() > 1 ? array_->shape.back() : std::min(count, vectorColumns);
    rows_ = (count + columns_ - 1) / columns_;
  }
  endResetModel();
}

int ArrayModel::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : std::min(rows_, maxRows);
}

int ArrayModel::columnCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : std::min(columns_, maxColumns);
}

QVariant ArrayModel::data(const QModelIndex &index, int role) const {
  const size_t position = index.row() * columns_ + index.column();
  if (!index.isValid() || position >= array_->elementCount())
    return {};
  if (role == Qt::DisplayRole && isFloat(array_->type))
    return QString::number(array_->at(position), 'g', 6);
  if (role == Qt::DisplayRole || role == Qt::ToolTipRole)
    return QString::fromStdString(formatElement(*array_, position));
  if (role == Qt::TextAlignmentRole)
    return (Qt::AlignRight | Qt::AlignVCenter).toInt();
  if (role == Qt::ForegroundRole && !std::isfinite(array_->at(position)))
    return colorsFor(QPalette()).error;
  return {};
}

QVariant ArrayModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role != Qt::DisplayRole || rows_ == 0)
    return {};
  const std::vector<int64_t> &shape = array_->shape;
  if (orientation == Qt::Horizontal)
    return QString(shape.size() > 1 ? "%1" : "+%1").arg(section);
  if (shape.size() <= 1)
    return QString::number(section * columns_);
  QStringList indexes;
  for (size_t dimension = shape.size() - 1; dimension-- > 0; section /= shape[dimension])
    indexes.prepend(QString::number(section % shape[dimension]));
  return indexes.join(", ");
}

} // namespace irscope::ui
