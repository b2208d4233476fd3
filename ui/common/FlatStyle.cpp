#include "ui/common/FlatStyle.h"

#include "ui/common/Theme.h"

#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>

namespace irscope::ui {
namespace {

void fillRounded(QPainter &painter, const QRectF &box, const QColor &fill,
                 const QColor &outline = Qt::transparent) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(outline);
  painter.setBrush(fill);
  painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
  painter.restore();
}

QRect bottomEdge(const QRect &box, int thickness) {
  return {box.left(), box.bottom() + 1 - thickness, box.width(), thickness};
}

void paintToolButton(const QStyleOption &option, QPainter &painter) {
  const Colors &colors = colorsFor(option.palette);
  if (option.state.testAnyFlags(QStyle::State_On | QStyle::State_Sunken))
    fillRounded(painter, option.rect, withAlpha(colors.info, 40), withAlpha(colors.info, 90));
  else if (option.state.testFlags(QStyle::State_MouseOver | QStyle::State_Enabled))
    fillRounded(painter, option.rect, colors.rule, colors.rule);
  else if (!option.state.testFlag(QStyle::State_AutoRaise))
    fillRounded(painter, option.rect, option.palette.color(QPalette::Button), colors.rule);
}

void paintComboBox(const QStyleOption &option, QPainter &painter) {
  const Colors &colors = colorsFor(option.palette);
  fillRounded(painter, option.rect, option.palette.color(QPalette::Button),
              option.state.testFlag(QStyle::State_HasFocus) ? colors.info : colors.rule);
  painter.save();
  painter.setPen(colors.muted);
  painter.drawText(option.rect.adjusted(0, 0, -8, 0), Qt::AlignRight | Qt::AlignVCenter, "▾");
  painter.restore();
}

class FlatStyle : public QProxyStyle {
public:
  FlatStyle() : QProxyStyle("Fusion") {}

  int pixelMetric(PixelMetric metric, const QStyleOption *option,
                  const QWidget *widget) const override {
    switch (metric) {
    case PM_DockWidgetTitleMargin:
      return 4;
    case PM_DockWidgetSeparatorExtent:
    case PM_SplitterWidth:
      return 1;
    default:
      return QProxyStyle::pixelMetric(metric, option, widget);
    }
  }

  void drawPrimitive(PrimitiveElement element, const QStyleOption *option, QPainter *painter,
                     const QWidget *widget) const override {
    switch (element) {
    case PE_IndicatorDockWidgetResizeHandle:
      return painter->fillRect(option->rect, colorsFor(option->palette).rule);
    case PE_PanelButtonTool:
      return paintToolButton(*option, *painter);
    case PE_FrameTabBarBase:
      return;
    default:
      QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
  }

  void drawControl(ControlElement element, const QStyleOption *option, QPainter *painter,
                   const QWidget *widget) const override {
    const Colors &colors = colorsFor(option->palette);
    switch (element) {
    case CE_ToolBar:
      return painter->fillRect(bottomEdge(option->rect, 1), colors.rule);
    case CE_Splitter:
      return painter->fillRect(option->rect, colors.rule);
    case CE_MenuBarEmptyArea:
      return;
    case CE_MenuBarItem:
      if (option->state.testFlag(State_Sunken))
        fillRounded(*painter, option->rect, colors.rule);
      // Fusion's own item draws a bright line under the bar.
      // NOLINTNEXTLINE(bugprone-parent-virtual-call)
      return QCommonStyle::drawControl(element, option, painter, widget);
    case CE_TabBarTabShape:
      if (option->state.testFlag(State_Selected))
        painter->fillRect(bottomEdge(option->rect, 2), colors.info);
      return;
    case CE_HeaderSection:
    case CE_HeaderEmptyArea:
      painter->fillRect(option->rect, option->palette.window());
      return painter->fillRect(bottomEdge(option->rect, 1), colors.rule);
    case CE_DockWidgetTitle:
      painter->save();
      painter->setFont(emphasized(painter->font()));
      painter->setPen(colors.muted);
      painter->drawText(option->rect.adjusted(10, 0, 0, 0), Qt::AlignVCenter,
                        qstyleoption_cast<const QStyleOptionDockWidget *>(option)->title);
      return painter->restore();
    default:
      QProxyStyle::drawControl(element, option, painter, widget);
    }
  }

  void drawComplexControl(ComplexControl control, const QStyleOptionComplex *option,
                          QPainter *painter, const QWidget *widget) const override {
    if (control == CC_ComboBox)
      return paintComboBox(*option, *painter);
    const auto *bar = qstyleoption_cast<const QStyleOptionSlider *>(option);
    if (control != CC_ScrollBar || !bar)
      return QProxyStyle::drawComplexControl(control, option, painter, widget);
    painter->fillRect(bar->rect, bar->palette.base());
    if (bar->minimum == bar->maximum)
      return;
    const QRect handle = subControlRect(control, bar, SC_ScrollBarSlider, widget);
    fillRounded(
        *painter, handle.adjusted(3, 3, -3, -3),
        withAlpha(colorsFor(bar->palette).muted, bar->state.testFlag(State_MouseOver) ? 170 : 100));
  }
};

} // namespace

QStyle *makeFlatStyle() {
  return new FlatStyle;
}

} // namespace irscope::ui
