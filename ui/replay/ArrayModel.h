#pragma once

#include "replay/bundle/Array.h"

#include <QAbstractTableModel>

#include <memory>

namespace irscope::ui {

/// An array's values. The last dimension runs across and the others down; a vector is wrapped.
class ArrayModel : public QAbstractTableModel {
public:
  /// Qt's headers keep a record for each row and column, so the table stops here.
  static constexpr size_t maxRows = 1 << 20;
  static constexpr size_t maxColumns = 1 << 16;

  using QAbstractTableModel::QAbstractTableModel;

  /// Null empties the table.
  void setArray(std::shared_ptr<const Array> array);
  bool truncated() const { return rows_ > maxRows || columns_ > maxColumns; }

  int rowCount(const QModelIndex &parent = {}) const override;
  int columnCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
  std::shared_ptr<const Array> array_;
  size_t rows_ = 0;
  size_t columns_ = 0;
};

} // namespace irscope::ui
