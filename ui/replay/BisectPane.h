#pragma once

#include "actions/replay/BisectAction.h"
#include "ui/common/Pane.h"

#include <QTimer>

namespace irscope::ui {

class Banner;
class BisectForm;
class CostChart;
class Navigator;
class OperationList;
class ReplayForm;
class TraceOpener;

/// Looks for the pass that changed the results or the cost, with the replay form's arguments, and
/// charts the costs. The search goes on while the user looks at other stages.
class BisectPane : public Pane {
  Q_OBJECT

public:
  BisectPane(Navigator &navigator, const TraceOpener &opener, const ReplayForm &form);

  /// `byCost` runs every stage, and looks for the pass that made the code slower.
  void start(bool byCost);
  void stop();
  bool running() const { return running_; }
  /// By stage.
  const std::map<int, StageCheck> &checks() const { return checks_; }

  const BisectForm &options() const { return *options_; }

Q_SIGNALS:
  void runningChanged();
  void checksChanged();
  /// The culprit is selected, and the user wants to see what is wrong with it.
  void replayWanted(const irscope::Culprit &culprit, const std::string &entry);
  void reportWanted(const irscope::BisectReport &report, const irscope::TraceNames &names);

private:
  void reset();
  void showChecks();
  void showChart();
  void finish(const Result<Answer<BisectReport>> &answer);
  void showOperation(const WrongOperation &operation);
  void setRunning(bool running);

  Navigator &navigator_;
  const TraceOpener &opener_;
  const ReplayForm &form_;
  bool running_ = false;
  std::map<int, StageCheck> checks_;
  /// Of the last bisection.
  BisectReport report_;
  TraceNames names_;

  BisectForm *options_;
  Banner *banner_;
  QLabel *advice_;
  QLabel *notes_;
  QToolButton *differences_;
  QToolButton *saveReport_;
  QComboBox *metric_;
  CostChart *chart_;
  QLabel *operationHeading_;
  OperationList *operations_;
  /// Gathers the statuses that come in a burst.
  QTimer burst_;
};

} // namespace irscope::ui
