#pragma once

#include "core/trace/Stage.h"
#include "ui/common/Pane.h"

namespace irscope::ui {

class CodeView;
class Listing;
class Navigator;

/// The compiler's diagnostics and other output, and irscope's own warnings, each with its stage.
class MessagesPane : public Pane {
  Q_OBJECT

public:
  explicit MessagesPane(Navigator &navigator);

  bool busy() const override { return Pane::busy() || textWorker_.busy(); }

Q_SIGNALS:
  /// Of the diagnostics and warnings.
  void countChanged(int count);

private:
  using Messages = std::shared_ptr<const std::vector<Diagnostic>>;

  void load();
  void list();
  void showText(int row);
  void markStage();

  Navigator &navigator_;
  Messages all_ = std::make_shared<const std::vector<Diagnostic>>();
  /// In the order of the log.
  std::vector<const Diagnostic *> listed_;
  QComboBox *kinds_;
  Listing *list_;
  CodeView *text_;
  Worker textWorker_;
};

} // namespace irscope::ui
