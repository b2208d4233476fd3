#pragma once

#include "ui/common/Widgets.h"
#include "ui/common/Worker.h"

#include <QDockWidget>

namespace irscope::ui {

/// A dock with its controls in its title bar. It does no work while it is out of sight.
class Pane : public QDockWidget {
public:
  /// Shows it in the place of any pane with which it shares a tab bar, or else at a fair size.
  void present();
  void setVisible(bool visible) override;
  bool inSight() const { return inSight_; }
  /// Whether an answer is still to come.
  virtual bool busy() const { return worker_.busy(); }
  const QString &summary() const { return summary_->text(); }

protected:
  explicit Pane(const char *title);

  /// `controls` stand between the summary and the close button.
  void setContent(QWidget *content, const std::vector<Part> &controls = {});
  /// A remark beside the title.
  void setSummary(const QString &summary) { summary_->setText(summary); }

  /// What it shows is out of date: stops its work, and calls refresh() once it is in sight.
  void invalidate();
  virtual void refresh() {}

  Worker &worker() { return worker_; }

private:
  ElidedLabel *summary_;
  bool inSight_ = false;
  bool stale_ = false;
  Worker worker_;
};

} // namespace irscope::ui
