#pragma once

#include "ui/code/Document.h"
#include "ui/common/Worker.h"

#include <QWidget>

class QLineEdit;

namespace irscope::ui {

class CodeView;
class ElidedLabel;

/// A CodeView in which one can search, click a name for its definition and uses, and hover over one
/// for its definition. A strip below it tells of the matches.
class CodeBrowser : public QWidget {
  Q_OBJECT

public:
  /// `name` is the view's.
  explicit CodeBrowser(const char *name);

  CodeView &view() { return *view_; }
  bool busy() const { return worker_.busy() || hoverWorker_.busy(); }

  /// Starts from the selected text, if there is a little.
  void beginSearch();
  /// `direction` is 1 or -1; the matches go round.
  void stepMatch(int direction);
  void goToDefinition();
  /// Puts away the strip, the matches and the selection.
  void dismiss();

Q_SIGNALS:
  void dismissed();
  /// Each place covers the name. It follows the browser's own tooltip, and so may replace that.
  void nameHovered(const irscope::ui::Place &use, const irscope::ui::Place &definition,
                   QPoint screenPosition);
  /// `place` covers the name that was clicked, if that has a definition.
  void clicked(const irscope::ui::Place &place,
               const std::optional<irscope::ui::Place> &definition);

private:
  void search(bool revealNearest);
  void showMentions(const Place &place);
  void showDefinitionTip(const Place &place, QPoint screenPosition);
  void showMatch(size_t match);
  void describeSearch(std::optional<size_t> current);

  CodeView *view_;
  QWidget *strip_;
  /// Shows during a search, and not for a name.
  QLineEdit *needle_;
  ElidedLabel *status_;
  ElidedLabel *quote_;
  std::optional<size_t> definition_;
  Worker worker_;
  Worker hoverWorker_;
};

} // namespace irscope::ui
