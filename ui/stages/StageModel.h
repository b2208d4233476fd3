#pragma once

#include "core/store/Trace.h"

#include <QAbstractListModel>

namespace irscope::ui {

/// The stages of a trace, with or without those that did nothing.
class StageModel : public QAbstractListModel {
public:
  using QAbstractListModel::QAbstractListModel;

  void setTrace(std::shared_ptr<const Trace> trace);
  void setHidingNoOps(bool hide);

  const Stage &stageAt(int row) const { return *rows_[row]; }
  /// The row of this stage, or of the first one after it that shows; rowCount() if none does.
  int rowFrom(int stage) const;

  int rowCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;

private:
  void listRows();

  std::shared_ptr<const Trace> trace_;
  bool hidingNoOps_ = false;
  std::vector<const Stage *> rows_;
};

} // namespace irscope::ui
