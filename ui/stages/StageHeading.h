#pragma once

#include "ui/Navigator.h"
#include "ui/common/Badges.h"

#include <QWidget>

namespace irscope::ui {

class CodeView;

/// Names the stage and sizes up its diff, in two lines that elide rather than widen the window.
class StageHeading : public QWidget {
public:
  explicit StageHeading(const CodeView &code);

  void setStage(const Stage &stage, std::optional<Baseline> baseline);

protected:
  void paintEvent(QPaintEvent *event) override;

private:
  std::vector<Badge> diffBadges() const;

  const CodeView &code_;
  std::optional<Stage> stage_;
  std::optional<Baseline> baseline_;
};

} // namespace irscope::ui
