#pragma once

#include "core/analysis/Diff.h"
#include "core/analysis/StageText.h"
#include "ui/common/Worker.h"

#include <QTimer>
#include <QWidget>

namespace irscope::ui {

class Banner;
class CodeView;
class StageHeading;
struct StageContent;

/// The selected stage: a heading, then its diff, or its text under a banner.
class StagePane : public QWidget {
public:
  StagePane();

  void showStage(std::shared_ptr<const Trace> trace, int stage);
  void setExtent(Extent extent);
  void setMode(DiffMode mode);

  CodeView &code() { return *code_; }
  bool busy() const { return worker_.busy(); }

private:
  void load();
  void showContent(const StageContent &content);

  std::shared_ptr<const Trace> trace_;
  int stage_ = 0;
  Extent extent_ = Extent::Unit;
  DiffMode mode_ = DiffMode::Structural;

  StageHeading *heading_;
  Banner *banner_;
  CodeView *code_;
  /// The last stage stays up for a moment, so that quick steps do not flicker.
  QTimer patience_;
  Worker worker_;
};

} // namespace irscope::ui
