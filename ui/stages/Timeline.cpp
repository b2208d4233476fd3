#include "ui/stages/Timeline.h"

#include "ui/Navigator.h"
#include "ui/common/PlainText.h"
#include "ui/stages/StageWords.h"
#include "ui/stages/TraceMeasures.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>
#include <numeric>

namespace irscope::ui {
namespace {

constexpr int margin = 8;
constexpr int tickLane = 12;
constexpr int legendRows = 3;
constexpr qreal legendScale = 0.88;

QColor colorOfDialect(const Colors &colors, const DialectMix &mix, int dialect) {
  return mix.names[dialect] == "others" ? withAlpha(colors.muted, 110) : colors.series[dialect];
}

int totalOf(const std::array<int, DialectMix::mostDialects> &counts) {
  return std::reduce(counts.begin(), counts.end());
}

} // namespace

Timeline::Timeline(Navigator &navigator, const TraceMeasures &measures)
    : navigator_(navigator), measures_(measures) {
  setObjectName("timeline");
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  setFixedHeight(legendRows * fontMetrics().height() + 2);
  connect(&navigator, &Navigator::stageChanged, this, qOverload<>(&QWidget::update));
  connect(&navigator, &Navigator::baselineChanged, this, qOverload<>(&QWidget::update));
  connect(&measures, &TraceMeasures::changed, this, [this] {
    legendColumnWidth_ = measureLegendColumn();
    background_ = {};
    update();
  });
}

int Timeline::stageCount() const {
  return navigator_.trace() ? navigator_.trace()->stages().size() : 0;
}

int Timeline::measureLegendColumn() const {
  constexpr int swatchAndGaps = 20;
  const QFontMetrics metrics(scaled(font(), legendScale));
  int widest = 8 * metrics.averageCharWidth();
  for (const QString &name : measures_.mix().names)
    widest = std::max(widest, metrics.horizontalAdvance(name.left(14)));
  return widest + swatchAndGaps;
}

QRectF Timeline::track() const {
  const int columns = (DialectMix::mostDialects + legendRows - 1) / legendRows;
  const int legend = columns * legendColumnWidth_;
  return QRectF(rect()).adjusted(margin, 2, -legend - 2 * margin, -2);
}

QRectF Timeline::slotOf(int stage) const {
  const QRectF box = track();
  const qreal width = box.width() / std::max(1, stageCount());
  return {box.left() + (stage - 1) * width, box.top(), width, box.height()};
}

int Timeline::stageAt(qreal x) const {
  return std::clamp<int>((x - track().left()) / slotOf(1).width() + 1, 1, stageCount());
}

int Timeline::stageNear(qreal x) const {
  constexpr qreal reach = 3;
  const int aimed = stageAt(x);
  if (slotOf(aimed).width() > 2 * reach)
    return aimed;
  const auto rank = [&](int index) {
    const Stage &stage = navigator_.trace()->stages()[index - 1];
    return std::tuple(stage.failed, stage.verdict == Verdict::Changed, -std::abs(index - aimed));
  };
  int best = aimed;
  for (int index = stageAt(x - reach); index <= stageAt(x + reach); ++index)
    best = rank(index) > rank(best) ? index : best;
  return best;
}

void Timeline::drawMix(QPainter &painter, const QRectF &box) const {
  const DialectMix &mix = measures_.mix();
  int largest = 1;
  for (const auto &counts : mix.counts)
    largest = std::max(largest, totalOf(counts));
  const qreal pixel = 1 / devicePixelRatioF();
  for (int column = 0; column < box.width() / pixel; ++column) {
    const qreal x = box.left() + column * pixel;
    const size_t stage = stageAt(x);
    const int total = stage < mix.counts.size() ? totalOf(mix.counts[stage]) : 0;
    if (total == 0)
      continue;
    // Lowering multiplies the operations, and on a linear scale the early stages would be flat.
    const qreal height = box.height() * (0.35 + 0.65 * std::sqrt(double(total) / largest));
    qreal bottom = box.bottom();
    for (int dialect = 0; dialect < mix.names.size(); ++dialect) {
      const qreal part = height * mix.counts[stage][dialect] / total;
      painter.fillRect(QRectF(x, bottom - part, pixel, part),
                       colorOfDialect(colorsFor(palette()), mix, dialect));
      bottom -= part;
    }
  }
}

void Timeline::drawTicks(QPainter &painter, const QRectF &box) const {
  const Colors &colors = colorsFor(palette());
  const qreal width = std::max<qreal>(1, slotOf(1).width() - (slotOf(1).width() > 3 ? 1 : 0));
  // Where many stages share a pixel, only a taller tick than the last is worth drawing.
  QRectF drawn;
  int compilation = 1;
  for (const Stage &stage : navigator_.trace()->stages()) {
    const qreal left = std::round(slotOf(stage.index).left());
    if (std::exchange(compilation, stage.compilation) != stage.compilation)
      painter.fillRect(QRectF(left, track().top(), 1, track().height()), palette().base());
    if (stage.verdict == Verdict::NoOp)
      continue;
    const LineCounts lines = measures_.linesOf(stage.index).value_or(LineCounts());
    const qreal height = std::min(box.height(), 3 + std::log2(1 + lines.added + lines.removed));
    if (left == drawn.left() && height <= drawn.height())
      continue;
    drawn = {left, box.top(), width, height};
    painter.fillRect(drawn, stage.verdict == Verdict::Changed ? colors.info : colors.warning);
  }
  for (const Stage &stage : navigator_.trace()->stages())
    if (stage.failed)
      painter.fillRect(QRectF(std::round(slotOf(stage.index).left()), box.top(),
                              std::max<qreal>(3, width), box.height()),
                       colors.error);
}

void Timeline::drawLegend(QPainter &painter) const {
  const Colors &colors = colorsFor(palette());
  const DialectMix &mix = measures_.mix();
  const int line = fontMetrics().height();
  const int width = legendColumnWidth_;
  painter.setFont(scaled(font(), legendScale));
  for (int dialect = 0; dialect < mix.names.size(); ++dialect) {
    const int column = dialect / legendRows;
    const QRect box(track().right() + margin + 4 + column * width, dialect % legendRows * line,
                    width, line);
    painter.fillRect(box.left(), box.center().y() - 3, 7, 7, colorOfDialect(colors, mix, dialect));
    paintElided(painter, box.adjusted(11, 0, -2, 0), mix.names[dialect], colors.muted);
  }
}

void Timeline::drawBackground() {
  background_ = QPixmap(size() * devicePixelRatioF());
  background_.setDevicePixelRatio(devicePixelRatioF());
  background_.fill(palette().color(QPalette::Window));
  QPainter painter(&background_);
  const QRectF box = track();
  painter.fillRect(box, palette().base());
  drawMix(painter, box.adjusted(0, 1, 0, -tickLane - 1));
  drawTicks(painter, box.adjusted(0, box.height() - tickLane, 0, 0));
  drawLegend(painter);
}

void Timeline::paintEvent(QPaintEvent * /*event*/) {
  if (stageCount() == 0)
    return;
  if (background_.size() != size() * devicePixelRatioF())
    drawBackground();
  QPainter painter(this);
  painter.drawPixmap(0, 0, background_);
  painter.setRenderHint(QPainter::Antialiasing);
  const auto mark = [&](int stage, const QColor &color) {
    QRectF slot =
        stage == 0 ? QRectF(track().topLeft(), QSizeF(0, track().height())) : slotOf(stage);
    const qreal wider = std::max<qreal>(0, 4 - slot.width()) / 2;
    painter.setPen(QPen(color, 1.5));
    painter.drawRoundedRect(slot.adjusted(-wider, -1, wider, 1), 2, 2);
  };
  if (navigator_.pinned())
    mark(*navigator_.pinned(), colorsFor(palette()).warning);
  mark(navigator_.stage().index, palette().color(QPalette::Text));
}

QString Timeline::tipFor(int stage) const {
  const DialectMix &mix = measures_.mix();
  QStringList dialects;
  for (int dialect = 0; dialect < mix.names.size() && stage < std::ssize(mix.counts); ++dialect)
    if (const int count = mix.counts[stage][dialect])
      dialects << mix.names[dialect] + QChar::Nbsp + QString::number(count);
  return (describe(navigator_.trace()->stages()[stage - 1]) + "\n\n" + dialects.join(", "))
      .trimmed();
}

bool Timeline::event(QEvent *event) {
  if (event->type() == QEvent::PaletteChange)
    background_ = {};
  if (event->type() != QEvent::ToolTip || stageCount() == 0)
    return QWidget::event(event);
  const auto &help = *static_cast<QHelpEvent *>(event);
  QToolTip::showText(
      help.globalPos(),
      track().contains(help.pos())
          ? plainToolTip(tipFor(stageNear(help.x())))
          : "Above, the operations of each dialect or opcode; below, the size of each change",
      this);
  return true;
}

void Timeline::mousePressEvent(QMouseEvent *event) {
  if (stageCount() > 0 && track().adjusted(-margin, -2, margin, 2).contains(event->position()))
    navigator_.jump(stageNear(event->position().x()));
}

void Timeline::mouseMoveEvent(QMouseEvent *event) {
  if (stageCount() > 0)
    navigator_.step(stageNear(event->position().x()));
}

} // namespace irscope::ui
