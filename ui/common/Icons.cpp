#include "ui/common/Icons.h"

#include "ui/common/Theme.h"

#include <QIconEngine>
#include <QPainter>
#include <QPalette>

namespace irscope::ui {
namespace {

/// On a grid of 16 by 16. A stroke that ends where it began is filled.
QList<QPolygonF> strokesOf(Icon icon) {
  using Points = QList<QPointF>;
  switch (icon) {
  case Icon::Left:
    return {Points{{10, 4}, {6, 8}, {10, 12}}};
  case Icon::Right:
    return {Points{{6, 4}, {10, 8}, {6, 12}}};
  case Icon::Up:
    return {Points{{4, 10}, {8, 6}, {12, 10}}};
  case Icon::Down:
    return {Points{{4, 6}, {8, 10}, {12, 6}}};
  case Icon::Close:
    return {Points{{4.5, 4.5}, {11.5, 11.5}}, Points{{11.5, 4.5}, {4.5, 11.5}}};
  case Icon::Check:
    return {Points{{4, 8.5}, {7, 11.5}, {12, 5}}};
  case Icon::Run:
    return {Points{{5, 3.5}, {12, 8}, {5, 12.5}, {5, 3.5}}};
  case Icon::Stop:
    return {Points{{4.5, 4.5}, {11.5, 4.5}, {11.5, 11.5}, {4.5, 11.5}, {4.5, 4.5}}};
  case Icon::Bisect:
    return {Points{{8, 2.5}, {8, 13.5}}, Points{{2, 5}, {5, 8}, {2, 11}},
            Points{{14, 5}, {11, 8}, {14, 11}}};
  case Icon::Pin:
    break;
  }
  return {Points{{6, 3}, {10, 3}, {10, 7}, {12, 9}, {4, 9}, {6, 7}, {6, 3}},
          Points{{8, 9}, {8, 14}}};
}

class IconEngine : public QIconEngine {
public:
  explicit IconEngine(Icon icon) : icon_(icon) {}

  QIconEngine *clone() const override { return new IconEngine(icon_); }

  void paint(QPainter *painter, const QRect &box, QIcon::Mode mode,
             QIcon::State /*state*/) override {
    const Colors &colors = colorsFor(QPalette());
    const QColor color = icon_ == Icon::Run      ? colors.success
                         : icon_ == Icon::Stop   ? colors.error
                         : icon_ == Icon::Bisect ? colors.info
                                                 : colors.muted;
    paintIcon(*painter, box, icon_, mode == QIcon::Disabled ? withAlpha(colors.muted, 80) : color);
  }

  QPixmap pixmap(const QSize &size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap drawn(size);
    drawn.fill(Qt::transparent);
    QPainter painter(&drawn);
    paint(&painter, drawn.rect(), mode, state);
    painter.end();
    return drawn;
  }

private:
  Icon icon_;
};

} // namespace

QIcon iconOf(Icon icon) {
  return QIcon(new IconEngine(icon));
}

void paintIcon(QPainter &painter, const QRectF &box, Icon icon, const QColor &color) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(box.topLeft());
  painter.scale(box.width() / 16, box.height() / 16);
  painter.setPen(QPen(color, 1.6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.setBrush(color);
  for (const QPolygonF &stroke : strokesOf(icon)) {
    if (stroke.isClosed())
      painter.drawPolygon(stroke);
    else
      painter.drawPolyline(stroke);
  }
  painter.restore();
}

} // namespace irscope::ui
