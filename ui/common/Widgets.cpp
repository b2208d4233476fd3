#include "ui/common/Widgets.h"

#include "ui/common/Badges.h"
#include "ui/common/PlainText.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QScrollArea>
#include <QSplitter>
#include <QToolButton>

namespace irscope::ui {
namespace {

QWidget *arrange(QBoxLayout *layout, const std::vector<Part> &parts, QMargins margins,
                 int spacing) {
  layout->setContentsMargins(margins);
  layout->setSpacing(spacing);
  for (const Part &part : parts) {
    if (part.widget)
      layout->addWidget(part.widget, part.stretch);
    else
      layout->addStretch(part.stretch);
  }
  return layout->parentWidget();
}

QToolButton *buttonThat(const std::function<void()> &act) {
  auto *button = new QToolButton;
  button->setFocusPolicy(Qt::TabFocus);
  QObject::connect(button, &QToolButton::clicked, button, act);
  return button;
}

} // namespace

ElidedLabel::ElidedLabel() {
  setForegroundRole(mutedRole);
}

void ElidedLabel::setText(const QString &text) {
  if (std::exchange(text_, text) == text)
    return;
  setAccessibleName(text);
  setToolTip(text.isEmpty() ? text : plainToolTip(text));
  updateGeometry();
  update();
}

QSize ElidedLabel::sizeHint() const {
  return {fontMetrics().horizontalAdvance(text_) + 2, fontMetrics().height()};
}

void ElidedLabel::paintEvent(QPaintEvent * /*event*/) {
  QPainter painter(this);
  paintElided(painter, rect(), text_, palette().color(foregroundRole()));
}

QWidget *rowOf(const std::vector<Part> &parts, QMargins margins, int spacing) {
  return arrange(new QHBoxLayout(new QWidget), parts, margins, spacing);
}

QWidget *columnOf(const std::vector<Part> &parts, QMargins margins, int spacing) {
  return arrange(new QVBoxLayout(new QWidget), parts, margins, spacing);
}

void fill(QWidget *parent, const std::vector<Part> &parts, QMargins margins, int spacing) {
  arrange(new QVBoxLayout(parent), parts, margins, spacing);
}

QWidget *splitOf(const std::vector<Part> &parts) {
  auto *splitter = new QSplitter;
  QList<int> sizes;
  for (const Part &part : parts) {
    splitter->addWidget(part.widget);
    // Larger than any window, so that the shares count and the size hints do not.
    sizes << part.stretch * 5000;
  }
  splitter->setChildrenCollapsible(false);
  splitter->setSizes(sizes);
  return splitter;
}

QScrollArea *scrolling(QWidget *content) {
  auto *area = new QScrollArea;
  area->setWidget(content);
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return area;
}

QLabel *mutedLabel(const QString &text) {
  QLabel *label = plainLabel(text);
  label->setForegroundRole(mutedRole);
  return label;
}

QLineEdit *fieldOf(const char *name, const QString &placeholder) {
  auto *field = new QLineEdit;
  field->setObjectName(name);
  field->setPlaceholderText(placeholder);
  field->setTextMargins(3, 0, 3, 0);
  field->setAccessibleName(placeholder);
  return field;
}

std::string typedIn(const QLineEdit *field) {
  return field->text().trimmed().toStdString();
}

QComboBox *comboOf(const char *name, int columns, const QStringList &items) {
  auto *combo = new QComboBox;
  combo->setObjectName(name);
  combo->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  combo->setMinimumContentsLength(columns);
  combo->setIconSize({0, 0});
  combo->setFocusPolicy(Qt::TabFocus);
  combo->addItems(items);
  return combo;
}

QToolButton *iconButton(Icon icon, const QString &toolTip, const std::function<void()> &act) {
  QToolButton *button = buttonThat(act);
  button->setIcon(iconOf(icon));
  button->setToolTip(toolTip);
  button->setAccessibleName(toolTip);
  button->setAutoRaise(true);
  return button;
}

QToolButton *textButton(const char *name, const QString &text, const std::function<void()> &act) {
  QToolButton *button = buttonThat(act);
  button->setObjectName(name);
  button->setText(text);
  return button;
}

QToolButton *buttonFor(QAction *action) {
  auto *button = new QToolButton;
  button->setObjectName(action->objectName() + "Button");
  button->setDefaultAction(action);
  button->setToolButtonStyle(action->icon().isNull() ? Qt::ToolButtonTextOnly
                                                     : Qt::ToolButtonTextBesideIcon);
  return button;
}

} // namespace irscope::ui
