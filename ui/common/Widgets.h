#pragma once

#include "ui/common/Icons.h"

#include <QWidget>

#include <functional>

class QComboBox;
class QLabel;
class QLineEdit;
class QScrollArea;
class QToolButton;

// The small parts from which the panes are put together.

namespace irscope::ui {

/// One muted line of plain text that is cut short rather than widen its window.
class ElidedLabel : public QWidget {
public:
  ElidedLabel();

  void setText(const QString &text);
  const QString &text() const { return text_; }

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override { return {0, sizeHint().height()}; }

protected:
  void paintEvent(QPaintEvent *event) override;

private:
  QString text_;
};

/// A part of a row or a column. Null is empty space.
struct Part {
  Part(QWidget *part, int share = 0) : widget(part), stretch(share) {}

  QWidget *widget;
  int stretch;
};

inline Part stretched(QWidget *widget = nullptr, int share = 1) {
  return {widget, share};
}

QWidget *rowOf(const std::vector<Part> &parts, QMargins margins = {}, int spacing = 6);
QWidget *columnOf(const std::vector<Part> &parts, QMargins margins = {}, int spacing = 0);
/// Lays `parent` out as a column.
void fill(QWidget *parent, const std::vector<Part> &parts, QMargins margins = {}, int spacing = 0);
/// A splitter that starts with these shares of its width.
QWidget *splitOf(const std::vector<Part> &parts);
/// Scrolls up and down only.
QScrollArea *scrolling(QWidget *content);

QLabel *mutedLabel(const QString &text);
QLineEdit *fieldOf(const char *name, const QString &placeholder);
/// Without the spaces around it.
std::string typedIn(const QLineEdit *field);
/// A combo box whose width does not follow its longest item.
QComboBox *comboOf(const char *name, int columns, const QStringList &items = {});
QToolButton *iconButton(Icon icon, const QString &toolTip, const std::function<void()> &act);
QToolButton *textButton(const char *name, const QString &text, const std::function<void()> &act);
/// Named after the action: `runButton`.
QToolButton *buttonFor(QAction *action);

} // namespace irscope::ui
