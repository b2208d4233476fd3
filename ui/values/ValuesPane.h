#pragma once

#include "ui/common/Pane.h"
#include "ui/values/ValueTip.h"

namespace irscope::ui {

class CodeView;
class Listing;
class StagePane;

/// After a run, shows what the value that was clicked in the stage's code was each time, on that
/// run's inputs, and gives each value there a tooltip. The inputs serve the log's other stages too.
class ValuesPane : public Pane {
  Q_OBJECT

public:
  ValuesPane(const Navigator &navigator, StagePane &stage);

  void setRun(ReplayRequest request);
  bool busy() const override { return Pane::busy() || sampleWorker_.busy() || tip_.busy(); }

Q_SIGNALS:
  /// `encode` gives the bytes of a `.npy` file, and is not for the UI thread.
  void exportWanted(std::function<Result<std::string>()> encode);

protected:
  void refresh() override;

private:
  void choose(std::optional<ValueSubject> subject);
  void showPair(ValuePair pair);
  void showSample(int row);

  const Navigator &navigator_;
  std::optional<ReplayRequest> request_;
  /// Null until a run.
  std::shared_ptr<ValueLookup> lookup_;
  std::optional<ValueSubject> subject_;
  ValuePair pair_;

  QLineEdit *launch_;
  QLineEdit *block_;
  QLineEdit *thread_;
  QToolButton *save_;
  Banner *banner_;
  Listing *samples_;
  /// All elements of the chosen row.
  CodeView *elements_;
  ValueTip tip_;
  Worker sampleWorker_;
};

} // namespace irscope::ui
