#pragma once

#include <QWidget>

class QLineEdit;
class QPushButton;

namespace irscope::ui {

/// A field for a command that is given the log's code. What was typed for another log, or before
/// this start, is never in force: a button under the empty field offers it.
class CommandField : public QWidget {
public:
  /// `name` is that of the field and of its setting; the button is `NAMEOffer`.
  CommandField(const char *name, const QString &placeholder);

  std::string command() const;
  /// Keeps the command, to offer at the next start.
  void remember() const;
  /// Empties the field, and offers what it held.
  void withdraw();

protected:
  void resizeEvent(QResizeEvent *event) override;

private:
  void showOffer();

  const char *name_;
  QLineEdit *field_;
  QPushButton *offer_;
};

} // namespace irscope::ui
