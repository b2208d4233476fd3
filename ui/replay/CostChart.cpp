#include "ui/replay/CostChart.h"

#include "ui/Navigator.h"
#include "ui/common/PlainText.h"
#include "ui/stages/StageWords.h"

#include <QLocale>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace irscope::ui {
namespace {

template <auto Field> std::optional<double> costOf(const StageCost &cost) {
  return cost.*Field;
}

/// `12.5k`.
QString brief(double value) {
  for (const auto &[size, suffix] : {std::pair{1e9, "G"}, {1e6, "M"}, {1e3, "k"}})
    if (value >= size)
      return QString::number(value / size, 'g', 4) + suffix;
  return QString::number(value, 'g', 4);
}

/// The least even leading digit, followed by zeros, that is at least `value`.
double roundedUp(double value) {
  const double unit = value > 0 ? 2 * std::pow(10, std::floor(std::log10(value))) : 2;
  return std::max(1.0, std::ceil(value / unit)) * unit;
}

} // namespace

std::span<const CostChart::Metric> CostChart::metrics() {
  static constexpr std::array all{
      Metric{"GPU time in ms", costOf<&StageCost::milliseconds>},
      Metric{"Emulated instructions", costOf<&StageCost::instructions>},
      Metric{"Registers", costOf<&StageCost::registers>},
      Metric{"Spilled bytes", costOf<&StageCost::spillBytes>},
      Metric{"Shared memory bytes", costOf<&StageCost::sharedBytes>},
      Metric{"Global accesses", costOf<&StageCost::globalAccesses>},
      Metric{"Shared accesses", costOf<&StageCost::sharedAccesses>},
  };
  return all;
}

CostChart::CostChart(Navigator &navigator) : navigator_(navigator) {
  setObjectName("costChart");
  setMinimumSize(200, 80);
  connect(&navigator, &Navigator::stageChanged, this, qOverload<>(&QWidget::update));
}

void CostChart::setCosts(const std::map<int, StageCheck> &checks, const Metric &metric) {
  bars_.clear();
  for (const auto &[stage, check] : checks)
    if (const auto value = check.cost ? metric.of(*check.cost) : std::nullopt;
        value && check.sameAs == stage)
      bars_.push_back({stage, *value, check.status == StageStatus::Ok});
  update();
}

QRectF CostChart::plot() const {
  const int line = fontMetrics().height();
  return QRectF(rect()).adjusted(fontMetrics().horizontalAdvance("000.0k") + 12, line, -12,
                                 -line - 8);
}

QRectF CostChart::slotOf(size_t bar) const {
  const QRectF box = plot();
  const qreal width = std::min<qreal>(box.width() / bars_.size(), 64);
  return {box.left() + bar * width, box.top(), width, box.height()};
}

const CostChart::Bar *CostChart::barAt(QPointF position) const {
  const qreal bar = bars_.empty() ? -1 : (position.x() - plot().left()) / slotOf(0).width();
  return bar >= 0 && bar < bars_.size() ? &bars_[static_cast<size_t>(bar)] : nullptr;
}

void CostChart::paintEvent(QPaintEvent * /*event*/) {
  const Colors &colors = colorsFor(palette());
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  painter.setPen(colors.muted);
  if (bars_.empty())
    return painter.drawText(
        rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap,
        "Bisect by Time (Shift+F6) runs every stage, and charts its cost here.");

  painter.setFont(scaled(font(), 0.9));
  const QRectF box = plot();
  const int line = fontMetrics().height();
  const double top = roundedUp(std::ranges::max(bars_, {}, &Bar::value).value);
  for (const double share : {0.0, 0.5, 1.0}) {
    const int y = box.bottom() - share * box.height();
    painter.fillRect(QRectF(box.left(), y, box.width(), 1), colors.rule);
    paintElided(painter, QRect(0, y - line / 2, box.left() - 6, line), brief(share * top),
                colors.muted, Qt::ElideNone, Qt::AlignRight);
  }
  const auto selected = std::ranges::upper_bound(bars_, navigator_.stage().index, {}, &Bar::stage);
  const int labelWidth = fontMetrics().horizontalAdvance(QString::number(bars_.back().stage)) + 6;
  const size_t labelStep = std::ceil(labelWidth / slotOf(0).width());
  for (size_t index = 0; index < bars_.size(); ++index) {
    const Bar &bar = bars_[index];
    const QRectF slot = slotOf(index);
    const bool isSelected = bars_.begin() + index + 1 == selected;
    if (isSelected)
      painter.fillRect(slot.adjusted(0, -line, 0, line + 8), withAlpha(colors.info, 24));
    QRectF column = slot.adjusted(slot.width() * 0.15, 0, slot.width() * -0.15, 0);
    column.setTop(column.bottom() - std::max(1.0, bar.value / top * box.height()));
    painter.fillRect(column,
                     withAlpha(bar.agrees ? colors.info : colors.error, isSelected ? 255 : 150));
    if (index % labelStep == 0)
      paintElided(painter,
                  QRect(slot.center().x() - labelWidth, slot.bottom() + 3, 2 * labelWidth, line),
                  QString::number(bar.stage), colors.muted, Qt::ElideNone, Qt::AlignHCenter);
    if (isSelected || painter.fontMetrics().horizontalAdvance("00.00k") < slot.width())
      paintElided(painter, QRect(slot.center().x() - 40, column.top() - line, 80, line),
                  brief(bar.value), palette().color(QPalette::Text), Qt::ElideNone,
                  Qt::AlignHCenter);
  }
}

bool CostChart::event(QEvent *event) {
  if (event->type() != QEvent::ToolTip)
    return QWidget::event(event);
  const auto &help = *static_cast<QHelpEvent *>(event);
  QString tip;
  if (const Bar *bar = barAt(help.pos()))
    tip = plainToolTip(QLocale(QLocale::English).toString(bar->value, 'g', 12) + '\n' +
                       describe(navigator_.trace()->stage(bar->stage).value_or(Stage())));
  QToolTip::showText(help.globalPos(), tip, this);
  return true;
}

void CostChart::mousePressEvent(QMouseEvent *event) {
  if (const Bar *bar = barAt(event->position()))
    navigator_.jump(bar->stage);
}

} // namespace irscope::ui
