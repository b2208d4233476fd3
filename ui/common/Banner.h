#pragma once

#include "ui/common/Theme.h"

#include <QWidget>

class QLabel;

namespace irscope::ui {

struct Notice {
  Tone tone = Tone::Neutral;
  QString title;
  QString detail;
};

/// For an action that failed.
Notice failureNotice(const QString &title, const Error &error);

/// A tinted strip that shows a notice as plain text. It is hidden while it has none.
class Banner : public QWidget {
public:
  explicit Banner(const char *name);

  /// A notice without a title hides the banner.
  void setNotice(const Notice &notice);
  const Notice &notice() const { return notice_; }

protected:
  void paintEvent(QPaintEvent *event) override;
  void resizeEvent(QResizeEvent *event) override;

private:
  /// Puts the detail beside the title where it fits, and else below.
  void arrange();

  Notice notice_;
  QLabel *title_;
  QLabel *detail_;
};

} // namespace irscope::ui
