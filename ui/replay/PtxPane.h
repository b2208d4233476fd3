#pragma once

#include "ui/common/Pane.h"
#include "ui/replay/ReplayReport.h"

#include <QTimer>

class QCheckBox;

namespace irscope::ui {

class CodeBrowser;
class Navigator;
class ReplayForm;

/// The PTX of the selected stage, beside it. It compiles each stage on which the selection rests.
class PtxPane : public Pane {
public:
  PtxPane(const Navigator &navigator, const ReplayForm &form);

  /// Shows what a replay compiled, in the place of its own.
  void showListings(std::vector<PtxListing> listings, const QString &summary);
  /// Lights up the code of these lines of `show`, in the first listing that has any.
  void lightLinesOf(std::vector<int> stageLines);
  bool busy() const override { return Pane::busy() || settle_.isActive(); }

protected:
  void refresh() override;

private:
  void compile();

  const Navigator &navigator_;
  const ReplayForm &form_;
  QComboBox *modules_;
  QCheckBox *interleave_;
  Banner *banner_;
  CodeBrowser *code_;
  std::vector<PtxListing> listings_;
  /// An edit's listings count the lines of the edit.
  bool showsStage_ = false;
  std::vector<int> litStageLines_;
  QTimer settle_;
};

} // namespace irscope::ui
