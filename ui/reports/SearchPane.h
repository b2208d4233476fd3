#pragma once

#include "actions/history/FindAction.h"
#include "ui/common/Pane.h"

class QCheckBox;

namespace irscope::ui {

class Listing;
class Navigator;

/// The stages at which a text appears in the program, or goes from it.
class SearchPane : public Pane {
  Q_OBJECT

public:
  explicit SearchPane(const Navigator &navigator);

  /// Presents the pane for typing, and searches for `text` if there is any.
  void begin(const QString &text);
  /// The same, but the focus stays where it is.
  void lookFor(const QString &text);

Q_SIGNALS:
  void lineChosen(int stage, const std::string &trimmedLine);

protected:
  void refresh() override;

private:
  const Navigator &navigator_;
  QLineEdit *pattern_;
  QCheckBox *regular_;
  Listing *list_;
  std::vector<FoundStage> found_;
};

} // namespace irscope::ui
