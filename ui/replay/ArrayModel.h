#pragma once

#include "ui/replay/ArrayPlane.h"

#include <QAbstractTableModel>

namespace irscope::ui {

/// The values in one plane of an array.
class ArrayModel : public QAbstractTableModel {
public:
  /// Qt's headers keep a record for each row and column, so the table stops here.
  static constexpr size_t maxRows = 1 << 20;
  static constexpr size_t maxColumns = 1 << 16;

  using QAbstractTableModel::QAbstractTableModel;

  void setPlane(ArrayPlane plane);
  const ArrayPlane &plane() const { return plane_; }
  bool truncated() const { return plane_.rows > maxRows || plane_.columns > maxColumns; }

  int rowCount(const QModelIndex &parent = {}) const override;
  int columnCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
  ArrayPlane plane_;
};

} // namespace irscope::ui
