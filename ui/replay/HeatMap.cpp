#include "ui/replay/HeatMap.h"

#include "ui/common/Badges.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace irscope::ui {
namespace {

/// No more than a pane has pixels, or scaling would drop the one element that differs.
constexpr size_t longestSide = 128;
constexpr int margin = 8;

struct Tally {
  double sum = 0;
  size_t finite = 0;
  bool notFinite = false;
  bool differs = false;
};

HeatMap::Picture draw(const ArrayPlane &plane, bool differences, const std::stop_token &stop) {
  const size_t width = std::min(plane.columns, 2 * longestSide);
  const size_t height = std::min(plane.rows, longestSide);
  HeatMap::Picture picture{QImage(width, height, QImage::Format_Indexed8), INFINITY, -INFINITY};
  std::vector<Tally> tallies(width * height);
  const size_t count = std::min(plane.rows * plane.columns, plane.array->elementCount());
  for (size_t element = 0; element < count && !stop.stop_requested(); ++element) {
    Tally &tally = tallies[element / plane.columns * height / plane.rows * width +
                           element % plane.columns * width / plane.columns];
    const double value = plane.array->at(plane.offset + element);
    tally.differs |= plane.differsAt(plane.offset + element);
    if (!std::isfinite(value)) {
      picture.anyNotFinite = tally.notFinite = true;
      continue;
    }
    tally.sum += value;
    ++tally.finite;
    picture.least = std::min(picture.least, value);
    picture.greatest = std::max(picture.greatest, value);
  }

  const auto shadeOf = [&](const Tally &tally) -> int {
    if (tally.finite == 0 && !tally.notFinite)
      return HeatMap::Absent;
    if (differences)
      return tally.differs ? HeatMap::Differs : HeatMap::Same;
    if (tally.notFinite)
      return HeatMap::NotFinite;
    const double share =
        (tally.sum / tally.finite - picture.least) / (picture.greatest - picture.least);
    return (std::isfinite(share) ? std::clamp(share, 0.0, 1.0) : 0.5) * (HeatMap::NotFinite - 1);
  };
  for (size_t pixel = 0; pixel < tallies.size(); ++pixel)
    picture.image.scanLine(pixel / width)[pixel % width] = shadeOf(tallies[pixel]);
  return picture;
}

/// The values grow steadily lighter, so that their order shows without telling hues apart.
QList<QRgb> shadesOf(const Colors &colors) {
  const std::array<QColor, 5> stops{0x2b2a66, 0x2f5f9e, 0x2c9c9a, 0x7fcb6e, 0xf6e866};
  QList<QRgb> shades;
  for (int shade = 0; shade < HeatMap::NotFinite; ++shade) {
    const double along = shade * (stops.size() - 1.0) / int{HeatMap::NotFinite};
    const QColor &from = stops[static_cast<size_t>(along)];
    const QColor &to = stops[static_cast<size_t>(along) + 1];
    const double share = along - std::floor(along);
    shades << qRgb(std::lerp(from.red(), to.red(), share),
                   std::lerp(from.green(), to.green(), share),
                   std::lerp(from.blue(), to.blue(), share));
  }
  return shades << colors.error.rgba() << withAlpha(colors.muted, 60).rgba() << colors.error.rgba()
                << qRgba(0, 0, 0, 0);
}

} // namespace

HeatMap::HeatMap() {
  setObjectName("heatMap");
  setMinimumSize(140, 60);
}

void HeatMap::setPlane(const ArrayPlane &plane, bool differences) {
  plane_ = plane;
  differences_ = differences;
  picture_ = {};
  update();
  if (plane.rows == 0)
    return worker_.cancel();
  worker_.submit<Picture>(
      [plane, differences](const std::stop_token &stop) { return draw(plane, differences, stop); },
      [this](const Result<Picture> &picture) {
        picture_ = picture.value_or(Picture());
        update();
      });
}

QRectF HeatMap::frame() const {
  constexpr double largestCell = 44;
  const QRectF room =
      QRectF(rect()).adjusted(margin, margin, -margin, -fontMetrics().height() - 2 * margin);
  const QSizeF size(std::min(room.width(), largestCell * plane_.columns),
                    std::min(room.height(), largestCell * plane_.rows));
  return {room.topLeft(), size};
}

void HeatMap::paintEvent(QPaintEvent * /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  if (picture_.image.isNull())
    return;
  QImage image = picture_.image;
  image.setColorTable(shadesOf(colorsFor(palette())));
  const QRectF box = frame();
  // A map that is shrunk to fit must still show a lone pixel.
  painter.setRenderHint(QPainter::SmoothPixmapTransform,
                        box.width() < image.width() || box.height() < image.height());
  painter.drawImage(box, image);
  const QSizeF cell(box.width() / plane_.columns, box.height() / plane_.rows);
  if (std::min(cell.width(), cell.height()) >= 8) {
    for (size_t column = 1; column < plane_.columns; ++column)
      painter.fillRect(QRectF(box.left() + column * cell.width(), box.top(), 1, box.height()),
                       palette().base());
    for (size_t row = 1; row < plane_.rows; ++row)
      painter.fillRect(QRectF(box.left(), box.top() + row * cell.height(), box.width(), 1),
                       palette().base());
  }
  paintLegend(painter, image.colorTable());
}

void HeatMap::paintLegend(QPainter &painter, const QList<QRgb> &shades) const {
  painter.setFont(scaled(font(), 0.9));
  QRect rest(margin, frame().bottom() + margin, width() - 2 * margin, fontMetrics().height());
  const auto write = [&](const QString &text) {
    rest.setLeft(rest.left() + 8 + paintElided(painter, rest, text, colorsFor(palette()).muted));
  };
  const auto swatch = [&](int first, int last, int length) {
    for (int x = 0; x < length; ++x)
      painter.fillRect(rest.left() + x, rest.center().y() - 3, 1, 8,
                       QColor::fromRgba(shades[first + (last - first) * x / length]));
    rest.setLeft(rest.left() + length + 5);
  };
  if (differences_) {
    swatch(Differs, Differs, 8);
    write("differs");
    swatch(Same, Same, 8);
    return write("agrees");
  }
  if (picture_.least <= picture_.greatest) {
    write(QString::number(picture_.least, 'g', 3));
    swatch(0, NotFinite - 1, std::min(90, width() / 4));
    write(QString::number(picture_.greatest, 'g', 3));
  }
  if (picture_.anyNotFinite) {
    swatch(NotFinite, NotFinite, 8);
    write("not finite");
  }
}

std::optional<QPoint> HeatMap::elementAt(QPointF position) const {
  const QRectF box = frame();
  if (plane_.rows == 0 || !box.contains(position))
    return std::nullopt;
  const QPoint element((position.x() - box.left()) / box.width() * plane_.columns,
                       (position.y() - box.top()) / box.height() * plane_.rows);
  return plane_.positionOf(element.y(), element.x()) ? std::optional(element) : std::nullopt;
}

bool HeatMap::event(QEvent *event) {
  if (event->type() != QEvent::ToolTip)
    return QWidget::event(event);
  const auto &help = *static_cast<QHelpEvent *>(event);
  const std::optional<QPoint> element = elementAt(help.pos());
  QToolTip::showText(help.globalPos(),
                     element ? QString::fromStdString(
                                   plane_.describe(*plane_.positionOf(element->y(), element->x())))
                             : QString(),
                     this);
  return true;
}

void HeatMap::mousePressEvent(QMouseEvent *event) {
  if (const std::optional<QPoint> element = elementAt(event->position()))
    Q_EMIT elementClicked(element->y(), element->x());
}

} // namespace irscope::ui
