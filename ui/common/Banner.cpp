#include "ui/common/Banner.h"

#include "ui/common/PlainText.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>

namespace irscope::ui {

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
  setVisible(!notice.title.isEmpty());
  update();
}

void Banner::paintEvent(QPaintEvent * /*event*/) {
  const QColor color = colorsFor(palette()).of(notice_.tone);
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  painter.fillRect(rect(), withAlpha(color, 24));
  painter.fillRect(0, 0, 3, height(), color);
}

} // namespace irscope::ui
