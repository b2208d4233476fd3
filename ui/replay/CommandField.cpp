#include "ui/replay/CommandField.h"

#include "ui/common/PlainText.h"
#include "ui/common/Settings.h"
#include "ui/common/Widgets.h"

#include <QLineEdit>
#include <QPushButton>

namespace irscope::ui {

CommandField::CommandField(const char *name, const QString &placeholder)
    : name_(name), field_(fieldOf(name, placeholder)), offer_(new QPushButton) {
  offer_->setObjectName(QString(name) + "Offer");
  offer_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  fill(this, {field_, offer_}, {}, 2);
  setFocusProxy(field_);
  connect(field_, &QLineEdit::textChanged, this, &CommandField::showOffer);
  connect(offer_, &QPushButton::clicked, this, [this] {
    field_->setFocus();
    field_->setText(savedSetting(name_).toString());
  });
  showOffer();
}

std::string CommandField::command() const {
  return typedIn(field_);
}

void CommandField::remember() const {
  if (!command().empty())
    saveSetting(name_, field_->text());
}

void CommandField::withdraw() {
  remember();
  field_->clear();
}

void CommandField::resizeEvent(QResizeEvent * /*event*/) {
  showOffer();
}

void CommandField::showOffer() {
  constexpr int paddingPixels = 16;
  const QString last = savedSetting(name_).toString();
  offer_->setHidden(last.isEmpty() || !field_->text().isEmpty());
  offer_->setText(fontMetrics()
                      .elidedText("Use " + last + '?', Qt::ElideMiddle, width() - paddingPixels)
                      .replace('&', "&&"));
  offer_->setToolTip(plainToolTip("Give this log's code to the command used last:\n" + last));
}

} // namespace irscope::ui
