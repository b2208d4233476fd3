#include "ui/common/PlainText.h"

#include <QLabel>
#include <QLocale>

#include <algorithm>

namespace irscope::ui {

QString displayText(std::string_view text, size_t maxBytes) {
  QString shown = QString::fromUtf8(text.data(), std::min(text.size(), maxBytes));
  for (QChar &c : shown) {
    if (c == u'\t' || c == u'\r')
      c = u' ';
    else if (c != u'\n' && !c.isSurrogate() && !c.isPrint())
      c = QChar::ReplacementCharacter;
  }
  return text.size() > maxBytes ? shown + "…" : shown;
}

QString sentence(std::string_view clause) {
  QString text = displayText(clause);
  if (text.isEmpty())
    return text;
  text[0] = text[0].toUpper();
  return text.endsWith('.') || text.endsWith(u'…') ? text : text + '.';
}

QLabel *plainLabel(const QString &text) {
  auto *label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  return label;
}

QLabel *paragraphLabel(const QString &text) {
  QLabel *label = plainLabel(text);
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setFocusPolicy(Qt::NoFocus);
  label->setMinimumWidth(1);
  return label;
}

QString plainToolTip(const QString &text) {
  return "<p style='white-space: pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString counted(size_t count, const char *singular, const char *plural) {
  return QLocale(QLocale::English).toString(static_cast<qulonglong>(count)) + ' ' +
         (count == 1 ? singular : plural);
}

} // namespace irscope::ui
