#pragma once

#include "ui/common/Worker.h"
#include "ui/stages/ContentCache.h"

#include <QTimer>
#include <QWidget>

namespace irscope::ui {

class CodeBrowser;
class StageHeading;

/// The selected stage: a heading, then its diff, or its text under a banner.
class StagePane : public QWidget {
public:
  explicit StagePane(Navigator &navigator);

  void setExtent(Extent extent);
  void setMode(DiffMode mode);
  void setBlaming(bool blame);
  /// Marks it whenever its stage is selected.
  void setOffence(std::optional<Offence> offence);
  /// Goes to a stage, and there to a line with this text.
  void seek(int stage, std::string trimmedLine);

  CodeBrowser &browser() { return *browser_; }
  /// What the view shows; its document is null while there is none.
  const StageContent &content() const { return content_; }
  bool busy() const;

private:
  void load();
  /// Chooses what the next document is to keep in sight.
  void takeAnchor();
  void showContent(const StageContent &content);
  /// Loads the next change in the direction of travel, while the user reads a large stage.
  void readAhead(StageRequest request, int direction);
  void loadBlame();

  Navigator &navigator_;
  /// The part of a request that outlasts a load.
  StageRequest request_;
  std::optional<Offence> offence_;
  bool blaming_ = false;
  /// That of the document on show.
  std::optional<Stage> shown_;
  StageContent content_;
  /// That of the anchor's document.
  Stage anchored_;

  StageHeading *heading_;
  Banner *banner_;
  CodeBrowser *browser_;
  /// The last stage stays up for a moment, so that quick steps do not flicker.
  QTimer patience_;
  ContentCache cache_;
  Worker worker_;
  Worker aheadWorker_;
  Worker blameWorker_;
};

} // namespace irscope::ui
