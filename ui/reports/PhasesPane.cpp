#include "ui/reports/PhasesPane.h"

#include "actions/text/Words.h"
#include "ui/Navigator.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"
#include "ui/stages/StageList.h"

#include <fmt/ranges.h>

#include <QComboBox>
#include <QRegularExpression>
#include <QToolButton>

namespace irscope::ui {
namespace {

enum Field { Stages, Changed, NoOps, Unknown, Failed, Compilation, Unit, Dialects, FirstPass };

Cell cellOf(const StageCounts &counts, int field) {
  if (field == Stages)
    return {displayText(describeRange(counts.first, counts.last))};
  const int count =
      std::array{counts.changed, counts.noOps, counts.unknown, counts.failed}.at(field - Changed);
  if (count == 0)
    return {"·", Tone::Neutral};
  return {QString::number(count), field == Failed ? std::optional(Tone::Error) : std::nullopt};
}

Cell cellOf(const Trace &trace, const PhaseRow &phase, int field) {
  switch (field) {
  case Compilation:
    return {displayText(describeRange(phase.firstCompilation, phase.lastCompilation))};
  case Unit:
    return {displayText(describeScope(trace, phase))};
  case Dialects:
    return {displayText(fmt::format("{}", fmt::join(phase.dialects, " ")))};
  case FirstPass:
    return {displayText(shortPassName(trace.stages()[phase.counts.first - 1])), Tone::Neutral};
  default:
    return cellOf(phase.counts, field);
  }
}

Cell cellOf(const UnitRow &unit, int field) {
  return field < Compilation ? cellOf(unit.counts, field)
                             : Cell(field == Unit ? displayText(describeUnit(unit)) : "");
}

} // namespace

PhasesPane::PhasesPane(Navigator &navigator, StageList &stages)
    : Pane("Phases"), navigator_(navigator), stages_(stages),
      grouping_(comboOf("phaseGrouping", 9, {"By phase", "By unit"})),
      within_(textButton("withinFilter", "Within the Filter", [] {})) {
  constexpr auto number = Column::Kind::Number;
  table_ = new Listing("phases", {{"Stages", number, 11},
                                  {"Changed", number, 8},
                                  {"No-op", number, 6},
                                  {"Unknown", number, 8},
                                  {"Failed", number, 6},
                                  {"Compilation", number, 11},
                                  {"Mostly on"},
                                  {"Leaves"},
                                  {"Starts with"}});
  within_->setCheckable(true);
  within_->setToolTip("Outline only the stages that the stage list's filter leaves now");
  setContent(table_, {within_, grouping_});
  setFocusProxy(table_);
  connect(grouping_, &QComboBox::currentIndexChanged, this, &PhasesPane::showRows);
  connect(within_, &QToolButton::toggled, this, [this](bool on) {
    scope_ = on ? stages_.filter() : TypedFilter();
    invalidate();
  });
  connect(&navigator, &Navigator::traceChanged, this, [this](bool sameLog) {
    outline_ = {};
    table_->setRemark("Reading…");
    within_->setChecked(sameLog && within_->isChecked());
    invalidate();
  });
  connect(table_, &Listing::rowChosen, this, &PhasesPane::choose);
}

bool PhasesPane::showsUnits() const {
  return grouping_->currentIndex() == 1;
}

void PhasesPane::refresh() {
  worker().submit<LogOutline>(
      [log = navigator_.log(), scope = scope_](const std::stop_token &stop) -> Result<LogOutline> {
        PassesRequest request = requestOf(scope, log.trace());
        request.outlines = true;
        return *TRY(listPasses(log, request, stop)).value.outline;
      },
      [this](Result<LogOutline> outline) {
        if (!outline)
          return table_->setFailure(outline.error());
        outline_ = std::move(*outline);
        setSummary(counted(outline_.phases.size(), "phase", "phases") + ", " +
                   counted(outline_.units.size(), "unit", "units") +
                   (scope_.words.empty() ? "" : " within " + displayText(scope_.words)));
        showRows();
      });
}

void PhasesPane::showRows() {
  const bool units = showsUnits();
  table_->setTitle(Unit, units ? "Unit" : "Mostly on");
  table_->setColumnHidden(Dialects, units);
  table_->setColumnHidden(FirstPass, units);
  table_->setColumnHidden(Compilation,
                          units || std::ranges::none_of(outline_.phases, [](const PhaseRow &phase) {
                            return phase.lastCompilation > 1;
                          }));
  const size_t count = units ? outline_.units.size() : outline_.phases.size();
  if (count == 0)
    return table_->setRemark(outline_.phases.empty() ? "The filter leaves no stage."
                                                     : "Every pass ran on the whole program.");
  table_->setRows(count, [outline = outline_, units, trace = navigator_.trace()](int row,
                                                                                 int column) {
    return units ? cellOf(outline.units[row], column) : cellOf(*trace, outline.phases[row], column);
  });
}

void PhasesPane::choose(int row) {
  const StageCounts &counts =
      showsUnits() ? outline_.units[row].counts : outline_.phases[row].counts;
  QString words = QString::fromStdString(scope_.words);
  if (showsUnits())
    words = words.remove(QRegularExpression(R"((^|\s)@\S*)")) + " @" +
            QString::fromStdString(outline_.units[row].symbol).replace(' ', '*');
  else
    words += QString(" %1-%2").arg(counts.first).arg(counts.last);
  stages_.setWords(words.trimmed());
  navigator_.jump(counts.first);
}

} // namespace irscope::ui
