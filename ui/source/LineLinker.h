#pragma once

#include "actions/stages/LineAction.h"
#include "ui/LineLink.h"
#include "ui/common/Worker.h"

namespace irscope::ui {

class Navigator;
class StagePane;

/// Follows the line that is picked in the stage's code: finds what it is linked to, and lights up
/// its counterparts on the diff's other side.
class LineLinker : public QObject {
  Q_OBJECT

public:
  LineLinker(const Navigator &navigator, StagePane &stage);

  /// None while no line of the stage is picked.
  const std::optional<LineReport> &report() const { return report_; }
  /// Why a picked line has no report.
  const std::optional<Error> &failure() const { return failure_; }
  /// The picked line in the stage's result; for one of its input, that line's counterparts.
  std::vector<int> resultLines() const;
  bool busy() const { return worker_.busy(); }

Q_SIGNALS:
  void changed();

private:
  void follow();

  const Navigator &navigator_;
  StagePane &stage_;
  std::optional<LineReport> report_;
  std::optional<Error> failure_;
  Worker worker_;
};

} // namespace irscope::ui
