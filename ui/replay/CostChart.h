#pragma once

#include "actions/replay/BisectAction.h"

#include <QWidget>

#include <span>

namespace irscope::ui {

class Navigator;

/// A bar for each stage that was run, as high as one of its costs. A click selects the stage.
class CostChart : public QWidget {
public:
  struct Metric {
    const char *name;
    std::optional<double> (*of)(const StageCost &);
  };
  struct Bar {
    int stage = 0;
    double value = 0;
    bool agrees = true;
  };

  static std::span<const Metric> metrics();

  explicit CostChart(Navigator &navigator);

  /// A stage that leaves the code as it was gets no bar of its own.
  void setCosts(const std::map<int, StageCheck> &checks, const Metric &metric);
  const std::vector<Bar> &bars() const { return bars_; }
  /// The whole height above a bar's label.
  QRectF slotOf(size_t bar) const;

protected:
  bool event(QEvent *event) override;
  void paintEvent(QPaintEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;

private:
  QRectF plot() const;
  const Bar *barAt(QPointF position) const;

  Navigator &navigator_;
  std::vector<Bar> bars_;
};

} // namespace irscope::ui
