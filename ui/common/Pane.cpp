#include "ui/common/Pane.h"

#include "ui/common/Theme.h"

#include <QLabel>
#include <QMainWindow>
#include <QToolButton>

namespace irscope::ui {

Pane::Pane(const char *title) : QDockWidget(title), summary_(new ElidedLabel) {
  setObjectName(title);
  // A summary that changes must not lay out the whole window again.
  summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  connect(this, &QDockWidget::visibilityChanged, this, [this](bool visible) {
    inSight_ = visible;
    if (visible && std::exchange(stale_, false))
      refresh();
  });
}

void Pane::setContent(QWidget *content, const std::vector<Part> &controls) {
  QLabel *title = mutedLabel(windowTitle());
  title->setFont(emphasized(font()));
  title->setForegroundRole(QPalette::WindowText);
  std::vector<Part> parts{title, stretched(summary_)};
  parts.insert(parts.end(), controls.begin(), controls.end());
  parts.emplace_back(iconButton(Icon::Close, "Close", [this] { hide(); }));
  setTitleBarWidget(rowOf(parts, {10, 3, 3, 3}, 8));
  setWidget(content);
}

void Pane::present() {
  auto *window = qobject_cast<QMainWindow *>(parentWidget());
  bool opensArea = isHidden();
  show();
  raise();
  // The buttons of the status bar stand in for the tabs.
  for (QDockWidget *other : window->tabifiedDockWidgets(this)) {
    opensArea = opensArea && other->isHidden();
    other->hide();
  }
  if (!opensArea || isFloating())
    return;
  if (window->dockWidgetArea(this) == Qt::BottomDockWidgetArea)
    window->resizeDocks({this}, {window->height() * 38 / 100}, Qt::Vertical);
  if (window->dockWidgetArea(this) != Qt::RightDockWidgetArea)
    return;
  window->resizeDocks({this}, {window->width() * 30 / 100}, Qt::Horizontal);
  // Qt would leave it only what the panes above can spare.
  QList<QDockWidget *> column = window->findChildren<QDockWidget *>();
  column.removeIf([&](QDockWidget *dock) {
    return dock->isHidden() || dock->isFloating() ||
           window->dockWidgetArea(dock) != Qt::RightDockWidgetArea;
  });
  window->resizeDocks(column, QList<int>(column.size(), window->height() / column.size()),
                      Qt::Vertical);
}

void Pane::setVisible(bool visible) {
  // Qt would pass the focus to any field, which would then take the keys that step.
  const auto *window = qobject_cast<QMainWindow *>(parentWidget());
  if (!visible && window && window->centralWidget() && isAncestorOf(window->focusWidget()))
    window->centralWidget()->setFocus();
  QDockWidget::setVisible(visible);
}

void Pane::invalidate() {
  worker_.cancel();
  stale_ = !inSight_;
  if (inSight_)
    refresh();
}

} // namespace irscope::ui
