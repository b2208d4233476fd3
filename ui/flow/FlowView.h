#pragma once

#include "ui/flow/FlowPicture.h"

#include <QGraphicsView>

namespace irscope::ui {

/// Paints a graph. Dragging pans it, and the wheel with Ctrl zooms.
class FlowView : public QGraphicsView {
  Q_OBJECT

public:
  FlowView();

  /// Opens on the first change, as large as fits and can be read.
  void setPicture(FlowPicture picture);
  const FlowPicture &picture() const { return picture_; }
  /// The size of a character, for drawFlow().
  QSizeF cellSize() const;

  void zoomBy(qreal factor);
  void fit();
  /// Outlines a block, and brings it into sight.
  void mark(std::optional<size_t> block);
  std::optional<size_t> marked() const { return marked_; }

Q_SIGNALS:
  void blockClicked(size_t block);

protected:
  void drawBackground(QPainter *painter, const QRectF &exposed) override;
  bool viewportEvent(QEvent *event) override;
  void wheelEvent(QWheelEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;
  void mouseReleaseEvent(QMouseEvent *event) override;

private:
  void paintArrow(QPainter &painter, size_t edge) const;
  void paintBox(QPainter &painter, size_t block) const;
  qreal fittingScale() const;
  void setScale(qreal scale);
  std::optional<size_t> blockAt(QPoint position) const;

  FlowPicture picture_;
  std::optional<size_t> marked_;
  QPoint pressedAt_;
};

} // namespace irscope::ui
