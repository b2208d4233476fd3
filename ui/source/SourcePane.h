#pragma once

#include "ui/LineLink.h"
#include "ui/common/Pane.h"

namespace irscope::ui {

class Banner;
class CodeBrowser;
class CodeView;
class LineLinker;
class Listing;
class Navigator;

/// The source of the picked line, above its counterparts in other stages. Picking a line of the
/// source lights up the stage's lines that come from it.
class SourcePane : public Pane {
public:
  SourcePane(Navigator &navigator, const LineLinker &linker, CodeView &stageCode);

  bool busy() const override;

protected:
  void refresh() override;

private:
  struct Row {
    QString text;
    /// Its line is 0 where there is only the stage to go to.
    ShownLine target;
  };

  void listCounterparts();
  void showFrame(int index);
  void lightStageLines();

  Navigator &navigator_;
  const LineLinker &linker_;
  CodeView &stageCode_;
  QComboBox *frames_;
  Banner *banner_;
  CodeBrowser *code_;
  Listing *list_;
  std::vector<Row> rows_;
  /// The one on show.
  std::string file_;
};

} // namespace irscope::ui
