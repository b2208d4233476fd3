#include "ui/common/FlatStyle.h"

#include "ui/common/Icons.h"
#include "ui/common/Theme.h"

#include <QPainter>
#include <QProxyStyle>
#include <QScrollArea>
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

QColor outlineOf(const QStyleOption &option) {
  const Colors &colors = colorsFor(option.palette);
  return option.state.testFlag(QStyle::State_HasFocus) ? colors.info : withAlpha(colors.rule, 50);
}

void paintProgress(const QStyleOptionProgressBar &bar, QPainter &painter) {
  QRect done = bar.rect;
  if (bar.maximum > 0)
    done.setWidth(done.width() * bar.progress / bar.maximum);
  // With no known end, the whole bar is tinted.
  fillRounded(painter, done, withAlpha(colorsFor(bar.palette).info, bar.maximum > 0 ? 255 : 70));
}

void paintToolButton(const QStyleOption &option, QPainter &painter) {
  const Colors &colors = colorsFor(option.palette);
  if (option.state.testAnyFlags(QStyle::State_On | QStyle::State_Sunken))
    fillRounded(painter, option.rect, withAlpha(colors.info, 40), withAlpha(colors.info, 90));
  else if (option.state.testFlags(QStyle::State_MouseOver | QStyle::State_Enabled))
    fillRounded(painter, option.rect, colors.rule, colors.rule);
  else if (!option.state.testFlag(QStyle::State_AutoRaise))
    fillRounded(painter, option.rect, option.palette.color(QPalette::Button), outlineOf(option));
}

void paintComboBox(const QStyleOption &option, QPainter &painter) {
  const Colors &colors = colorsFor(option.palette);
  fillRounded(painter, option.rect, option.palette.color(QPalette::Button), outlineOf(option));
  painter.save();
  painter.setPen(colors.muted);
  painter.drawText(option.rect.adjusted(0, 0, -8, 0), Qt::AlignRight | Qt::AlignVCenter, "▾");
  painter.restore();
}

void paintCheckBox(const QStyleOption &option, QPainter &painter) {
  const Colors &colors = colorsFor(option.palette);
  fillRounded(painter, option.rect, option.palette.color(QPalette::Base),
              option.state.testFlag(QStyle::State_HasFocus) ? colors.info
                                                            : withAlpha(colors.muted, 160));
  if (option.state.testFlag(QStyle::State_On))
    paintIcon(painter, option.rect, Icon::Check, colors.info);
}

void paintSortArrow(const QStyleOptionHeader &header, QPainter &painter) {
  QRectF box(0, 0, 12, 12);
  box.moveCenter(QRectF(header.rect).center());
  // Qt calls a descending order SortUp.
  paintIcon(painter, box,
            header.sortIndicator == QStyleOptionHeader::SortUp ? Icon::Down : Icon::Up,
            colorsFor(header.palette).info);
}

/// That of the view to which a scroll bar belongs.
QPalette::ColorRole groundOf(const QWidget *bar) {
  const QWidget *holder = bar ? bar->parentWidget() : nullptr;
  return holder && qobject_cast<const QScrollArea *>(holder->parentWidget()) ? QPalette::Window
                                                                             : QPalette::Base;
}

class FlatStyle : public QProxyStyle {
public:
  FlatStyle() : QProxyStyle("Fusion") {}

  int pixelMetric(PixelMetric metric, const QStyleOption *option,
                  const QWidget *widget) const override {
    switch (metric) {
    case PM_ToolBarIconSize:
      return 16;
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
    case PE_IndicatorCheckBox:
      return paintCheckBox(*option, *painter);
    case PE_IndicatorHeaderArrow:
      return paintSortArrow(*qstyleoption_cast<const QStyleOptionHeader *>(option), *painter);
    case PE_PanelButtonTool:
    case PE_PanelButtonCommand:
      return paintToolButton(*option, *painter);
    case PE_FrameLineEdit:
      return fillRounded(*painter, option->rect, Qt::transparent, outlineOf(*option));
    case PE_IndicatorToolBarSeparator:
      return painter->fillRect(option->rect.center().x(), option->rect.top() + 4, 1,
                               option->rect.height() - 8, colorsFor(option->palette).rule);
    case PE_PanelScrollAreaCorner:
      return painter->fillRect(option->rect, option->palette.base());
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
      if (option->state.testFlag(State_Horizontal))
        painter->fillRect(bottomEdge(option->rect, 1), colors.rule);
      return;
    case CE_HeaderLabel: {
      // In line with the text of the cells.
      QStyleOptionHeader label = *qstyleoption_cast<const QStyleOptionHeader *>(option);
      const bool right = label.textAlignment.testFlag(Qt::AlignRight);
      label.rect.adjust(right ? 0 : 6, 0,
                        right && label.sortIndicator == QStyleOptionHeader::None ? -6 : 0, 0);
      label.palette.setColor(QPalette::ButtonText, colors.muted);
      return QProxyStyle::drawControl(element, &label, painter, widget);
    }
    case CE_ComboBoxLabel: {
      QStyleOptionComboBox label = *qstyleoption_cast<const QStyleOptionComboBox *>(option);
      const int room = subControlRect(CC_ComboBox, &label, SC_ComboBoxEditField, widget).width();
      label.currentText =
          label.fontMetrics.elidedText(label.currentText, Qt::ElideMiddle, room - 2);
      return QProxyStyle::drawControl(element, &label, painter, widget);
    }
    case CE_ProgressBarGroove:
      return fillRounded(*painter, option->rect, colors.rule);
    case CE_ProgressBarContents:
      return paintProgress(*qstyleoption_cast<const QStyleOptionProgressBar *>(option), *painter);
    default:
      QProxyStyle::drawControl(element, option, painter, widget);
    }
  }

  void drawComplexControl(ComplexControl control, const QStyleOptionComplex *option,
                          QPainter *painter, const QWidget *widget) const override {
    if (control == CC_ComboBox)
      return paintComboBox(*option, *painter);
    if (control == CC_SpinBox)
      return fillRounded(*painter, option->rect, option->palette.color(QPalette::Base),
                         outlineOf(*option));
    const auto *bar = qstyleoption_cast<const QStyleOptionSlider *>(option);
    if (control != CC_ScrollBar || !bar)
      return QProxyStyle::drawComplexControl(control, option, painter, widget);
    painter->fillRect(bar->rect, bar->palette.brush(groundOf(widget)));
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
