#pragma once

#include "actions/stages/LogOutline.h"
#include "ui/common/Pane.h"
#include "ui/stages/TypedFilter.h"

namespace irscope::ui {

class Listing;
class Navigator;
class StageList;

/// The log by phase, and by function or dispatch. Choosing a row filters the stage list to it.
class PhasesPane : public Pane {
public:
  PhasesPane(Navigator &navigator, StageList &stages);

protected:
  void refresh() override;

private:
  bool showsUnits() const;
  void showRows();
  void choose(int row);

  Navigator &navigator_;
  StageList &stages_;
  /// What is outlined: the stage list's filter as it was when the user asked for that.
  TypedFilter scope_;
  LogOutline outline_;
  QComboBox *grouping_;
  QToolButton *within_;
  Listing *table_;
};

} // namespace irscope::ui
