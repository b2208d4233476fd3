#pragma once

#include <QPixmap>
#include <QWidget>

namespace irscope::ui {

class Navigator;
class TraceMeasures;

/// The whole compile in one strip: the mix of dialects above, and below it a tick for each change
/// and failure. A click or a drag selects a stage.
class Timeline : public QWidget {
public:
  Timeline(Navigator &navigator, const TraceMeasures &measures);

  /// The stretch that belongs to a stage.
  QRectF slotOf(int stage) const;

protected:
  bool event(QEvent *event) override;
  void paintEvent(QPaintEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;
  void mouseMoveEvent(QMouseEvent *event) override;

private:
  int stageCount() const;
  int measureLegendColumn() const;
  QRectF track() const;
  int stageAt(qreal x) const;
  /// Where the stages are too thin to aim at, a failure or a change nearby is taken to be meant.
  int stageNear(qreal x) const;
  QString tipFor(int stage) const;

  void drawBackground();
  void drawMix(QPainter &painter, const QRectF &box) const;
  void drawTicks(QPainter &painter, const QRectF &box) const;
  void drawLegend(QPainter &painter) const;

  Navigator &navigator_;
  const TraceMeasures &measures_;
  int legendColumnWidth_ = 0;
  /// All but the selection; null when out of date.
  QPixmap background_;
};

} // namespace irscope::ui
