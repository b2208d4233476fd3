#include "ui/common/Banner.h"

#include "ui/common/PlainText.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>

namespace irscope::ui {

Notice failureNotice(const QString &title, const Error &error) {
  return {toneOf(statusOf(error.kind)), title, displayText(error.message, 800)};
}

Banner::Banner(const char *name) : title_(paragraphLabel()), detail_(paragraphLabel()) {
  setObjectName(name);
  title_->setFont(emphasized(font()));
  auto *layout = new QVBoxLayout(this);
  layout->setContentsMargins(12, 5, 10, 5);
  layout->setSpacing(2);
  layout->addWidget(title_);
  layout->addWidget(detail_);
  hide();
}

void Banner::setNotice(const Notice &notice) {
  notice_ = notice;
  title_->setText(notice.title);
  detail_->setText(notice.detail);
  detail_->setVisible(!notice.detail.isEmpty());
  arrange();
  setVisible(!notice.title.isEmpty());
  update();
}

void Banner::arrange() {
  constexpr int gap = 10;
  auto &box = static_cast<QBoxLayout &>(*layout());
  const int titleWidth = title_->fontMetrics().horizontalAdvance(notice_.title) + 4;
  const bool fitsOneLine =
      !notice_.detail.contains('\n') &&
      titleWidth + gap + fontMetrics().horizontalAdvance(notice_.detail) < width() - 28;
  box.setDirection(fitsOneLine ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
  box.setSpacing(fitsOneLine ? gap : 2);
  title_->setMaximumWidth(fitsOneLine && !notice_.detail.isEmpty() ? titleWidth : QWIDGETSIZE_MAX);
  box.setStretch(0, fitsOneLine ? 1000 : 0);
  box.setStretch(1, fitsOneLine ? 1 : 0);
}

void Banner::resizeEvent(QResizeEvent * /*event*/) {
  arrange();
}

void Banner::paintEvent(QPaintEvent * /*event*/) {
  const QColor color = colorsFor(palette()).of(notice_.tone);
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  painter.fillRect(rect(), withAlpha(color, 24));
  painter.fillRect(0, 0, 3, height(), color);
}

} // namespace irscope::ui
