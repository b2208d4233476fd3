#pragma once

#include "replay/driver/Replay.h"

#include <QAbstractTableModel>

namespace irscope::ui {

/// A replay's launches, with what `ptxas` says of each kernel.
class LaunchModel : public QAbstractTableModel {
public:
  enum Column { Kernel, Grid, Block, Time, Registers, SharedBytes, SpillBytes, ColumnCount };

  using QAbstractTableModel::QAbstractTableModel;

  void setReplay(std::shared_ptr<const Replay> replay);

  int rowCount(const QModelIndex &parent = {}) const override;
  int columnCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
  std::shared_ptr<const Replay> replay_ = std::make_shared<const Replay>();
};

} // namespace irscope::ui
