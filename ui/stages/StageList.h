#pragma once

#include "ui/common/Pane.h"
#include "ui/stages/TypedFilter.h"

#include <map>

class QTableView;

namespace irscope {
struct StageCheck;
}

namespace irscope::ui {

class Navigator;
class StageDelegate;
class StageModel;
class TraceMeasures;

/// The tree of stages, with its filter.
class StageList : public Pane {
  Q_OBJECT

public:
  StageList(Navigator &navigator, const TraceMeasures &measures);

  /// Among those that the filter keeps, in the order of their numbers. `direction` is 1 or -1.
  void stepStage(int direction);
  /// As stepStage, among the stages that changed the IR or failed.
  void stepChange(int direction);
  /// A stage's number, or part of a pass's name for its next run. Says whether there is one.
  bool goTo(const QString &typed);

  TypedFilter filter() const;
  void setWords(const QString &words);
  void focusFilter();
  void setHidingNoOps(bool hide);
  /// Shows the column of replay statuses while there is any.
  void setChecks(const std::map<int, StageCheck> &checks);

Q_SIGNALS:
  void hidingNoOpsChanged(bool hiding);

protected:
  bool eventFilter(QObject *watched, QEvent *event) override;

private:
  void rebuild();
  void showSelection(bool center);
  void choose(int row, bool isStep);
  bool openOrClose(int key);
  void step(int direction, bool onlyChanges);

  Navigator &navigator_;
  StageModel *model_;
  StageDelegate *delegate_;
  QTableView *view_;
  QLineEdit *words_;
  QComboBox *verdicts_;
  bool logIsNew_ = true;
  /// The view and the navigator are being brought into line, so neither answers the other.
  bool syncing_ = false;
};

} // namespace irscope::ui
