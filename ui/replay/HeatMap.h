#pragma once

#include "ui/common/Worker.h"
#include "ui/replay/ArrayPlane.h"

#include <QImage>
#include <QWidget>

namespace irscope::ui {

/// A plane as a picture: of its values, or of the elements that differ. Where a pixel stands for
/// many elements it shows their mean, unless one of them differs or is not finite.
class HeatMap : public QWidget {
  Q_OBJECT

public:
  /// The pixels of a Picture that are no value. Those below are values, from least to greatest.
  enum Shade : uint8_t { NotFinite = 252, Same, Differs, Absent };

  struct Picture {
    /// Of Shades.
    QImage image;
    double least = 0;
    double greatest = 0;
    bool anyNotFinite = false;
  };

  HeatMap();

  void setPlane(const ArrayPlane &plane, bool differences);
  const Picture &picture() const { return picture_; }
  /// Where the picture lies in the widget.
  QRectF frame() const;
  bool busy() const { return worker_.busy(); }

Q_SIGNALS:
  void elementClicked(int row, int column);

protected:
  bool event(QEvent *event) override;
  void paintEvent(QPaintEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;

private:
  /// The column and the row.
  std::optional<QPoint> elementAt(QPointF position) const;
  void paintLegend(QPainter &painter, const QList<QRgb> &shades) const;

  ArrayPlane plane_;
  bool differences_ = false;
  Picture picture_;
  Worker worker_;
};

} // namespace irscope::ui
