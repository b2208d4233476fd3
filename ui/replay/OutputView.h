#pragma once

#include "ui/replay/ReplayReport.h"

#include <QWidget>

class QComboBox;
class QSpinBox;
class QTableView;
class QToolButton;

namespace irscope::ui {

class ArrayModel;
class ElidedLabel;
class HeatMap;
class OriginView;

/// One output of a replay at a time, and one slice of that, as a table beside a heat map. A click
/// on an element shows where it comes from.
class OutputView : public QWidget {
public:
  OutputView();

  /// Starts at the first element that differs, where one does.
  void setReport(const ReplayReport &report);
  bool busy() const;
  OriginView &origin() { return *origin_; }

private:
  void showOutput(int output);
  void showSlice();
  void showElement(int row, int column);
  void followElement(int row, int column);

  std::shared_ptr<const Replay> replay_;
  std::vector<ReplayReport::OutputFacts> facts_;
  QComboBox *outputs_;
  QWidget *sliceRow_;
  /// One for each dimension but the last two.
  std::vector<QSpinBox *> slices_;
  ElidedLabel *summary_;
  QToolButton *differences_;
  ArrayModel *values_;
  QTableView *table_;
  HeatMap *map_;
  OriginView *origin_;
};

} // namespace irscope::ui
