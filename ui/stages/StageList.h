#pragma once

#include "core/store/Trace.h"

#include <QWidget>

class QLabel;
class QTreeView;

namespace irscope::ui {

class StageModel;

/// The stages with their verdicts. It owns the window's idea of the selected stage.
class StageList : public QWidget {
  Q_OBJECT

public:
  StageList();

  /// Selects the first failed stage, or else the first change, or else the first stage.
  void setTrace(const std::shared_ptr<const Trace> &trace);
  /// If that hides the selected stage, the selection moves to the nearest one that shows.
  void setHidingNoOps(bool hide);

  /// `direction` is 1 or -1. At the end of the list the selection stays.
  void stepStage(int direction);
  /// As stepStage, among the stages that changed the IR or failed.
  void stepChange(int direction);

  /// 0 until a trace with a stage is open.
  int selectedStage() const { return selectedStage_; }

Q_SIGNALS:
  void stageSelected(int stage);

private:
  void selectNearest(int stage);
  void select(int stage);

  StageModel *model_;
  QTreeView *view_;
  QLabel *summary_;
  int selectedStage_ = 0;
};

} // namespace irscope::ui
