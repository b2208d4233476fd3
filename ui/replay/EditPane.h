#pragma once

#include "ui/common/Pane.h"

#include <map>

class QPlainTextEdit;

namespace irscope::ui {

class Banner;
class EditHighlighter;
class Navigator;

/// An editable copy of the selected stage. Each stage keeps its edit while its log is open.
class EditPane : public Pane {
public:
  explicit EditPane(const Navigator &navigator);

  /// The selected stage as edited; none where it is not, or the pane is closed.
  std::optional<std::string> edit() const;

protected:
  void refresh() override;
  void changeEvent(QEvent *event) override;

private:
  void putAside();
  void showState();

  const Navigator &navigator_;
  QPlainTextEdit *editor_;
  EditHighlighter *highlighter_;
  Banner *banner_;
  QToolButton *revert_;
  /// The stage whose text the editor holds.
  std::optional<int> shown_;
  std::map<int, QString> edits_;
};

} // namespace irscope::ui
