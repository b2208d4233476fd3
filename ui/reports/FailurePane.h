#pragma once

#include "actions/history/ExplainAction.h"
#include "ui/common/Pane.h"
#include "ui/stages/StageContent.h"

namespace irscope::ui {

class Listing;

/// Why the compile failed: the errors, the operation that they point at, and the stages that led
/// there. It presents itself when a log with a failure opens.
class FailurePane : public Pane {
  Q_OBJECT

public:
  explicit FailurePane(Navigator &navigator);

Q_SIGNALS:
  void offenceFound(const std::optional<irscope::ui::Offence> &offence);

private:
  /// A stage, and its part in the failure.
  struct Step {
    Stage stage;
    QString role;
    Tone tone;
  };

  void explain(std::optional<int> stage);
  void showExplanation();
  void listSteps();
  void followSelection();

  Navigator &navigator_;
  Explanation explanation_;
  Status status_ = Status::Done;
  std::vector<Step> steps_;
  bool announced_ = false;
  Banner *banner_;
  QLabel *details_;
  Listing *list_;
};

} // namespace irscope::ui
