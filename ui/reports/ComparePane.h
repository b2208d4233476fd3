#pragma once

#include "ui/Navigator.h"
#include "ui/common/Pane.h"

namespace irscope::ui {

class Banner;
class Listing;

/// Aligns the open trace with another, says where they diverge, and makes the other the baseline.
class ComparePane : public Pane {
  Q_OBJECT

public:
  explicit ComparePane(Navigator &navigator);

  /// Reads the other log, and lands on the first divergence.
  void compareWith(const QString &path);
  /// Empty while there is none.
  const QString &otherLog() const { return path_; }

  /// A stage of this trace and one of the other; 0 where only one of them runs the pass.
  struct Pair {
    int here = 0;
    int there = 0;
  };
  struct Outcome;

Q_SIGNALS:
  void otherWanted();

private:
  void reset();
  void compare(bool land);
  void showOutcome(Outcome outcome, bool land);
  void markStage();

  Navigator &navigator_;
  QString path_;
  std::vector<Pair> pairs_;
  Banner *banner_;
  Listing *list_;
  QToolButton *all_;
};

} // namespace irscope::ui
