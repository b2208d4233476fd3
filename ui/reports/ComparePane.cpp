#include "ui/reports/ComparePane.h"

#include "actions/OpenAction.h"
#include "actions/history/ComparisonText.h"
#include "core/support/Text.h"
#include "ui/TraceOpener.h"
#include "ui/common/Banner.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"
#include "ui/stages/StageWords.h"

#include <QToolButton>

namespace irscope::ui {

struct ComparePane::Outcome {
  OtherTrace other;
  std::vector<Pair> pairs;
  std::optional<Divergence> divergence;
  Notice notice;
  /// Where every divergence was asked for, they are the rows: one for each of `pairs`.
  std::vector<Divergence> places;
};

namespace {

using Pair = ComparePane::Pair;
using Kind = Divergence::Kind;

/// In this trace's order, with the other's lone stages before their next partner.
std::vector<Pair> pairsOf(const StageAlignment &alignment) {
  std::vector<Pair> pairs;
  int next = 1;
  const auto addLoneBefore = [&](int there) {
    for (; next < there; ++next)
      if (alignment.partnersOfB[next] == 0)
        pairs.push_back({0, next});
  };
  for (int here = 1; here < std::ssize(alignment.partnersOfA); ++here) {
    addLoneBefore(alignment.partnersOfA[here]);
    pairs.push_back({here, alignment.partnersOfA[here]});
  }
  addLoneBefore(alignment.partnersOfB.size());
  return pairs;
}

Notice noticeOf(const Trace &here, const OtherTrace &other, const Answer<CompareReport> &answer) {
  const CompileComparison &comparison = answer.value.comparison;
  QString title = displayText(describeAgreement(answer.value));
  QStringList details;
  if (const std::optional<Divergence> &parting = comparison.divergence) {
    title = QString("They diverge at stage %1 here (A), and stage %2 of ")
                .arg(parting->a)
                .arg(parting->b) +
            other.name + " (B)";
    details
        << displayText(trim(describeCause(here, *other.trace, *parting)), 800).replace('\n', ' ');
  } else if (answer.status == Status::Incomplete) {
    details << std::exchange(title, "Only partly compared") + '.';
  }
  for (const Caveat &caveat : answer.caveats)
    details << sentence(caveat.message);
  if (!comparison.renames.empty())
    details << counted(comparison.renames.size(), "symbol has", "symbols have") +
                   " another name in B.";
  return {toneOf(answer.status), title, details.join(' ')};
}

Result<ComparePane::Outcome> compareWithLog(const LoadedLog &here, const QString &path,
                                            Divergences wanted, const std::stop_token &stop) {
  const LoadedLog there = TRY(openLog({path.toStdString()}, stop)).value;
  Answer<CompareReport> answer = TRY(compareLogs(here, there, wanted, stop));
  CompileComparison &comparison = answer.value.comparison;
  ComparePane::Outcome outcome{{there.sharedTrace(), nameOfFile(path)},
                               pairsOf(comparison.alignment)};
  outcome.notice = noticeOf(here.trace(), outcome.other, answer);
  outcome.divergence = std::move(comparison.divergence);
  for (const Pair &pair : outcome.pairs)
    if (pair.here != 0 && pair.there != 0)
      outcome.other.counterparts[pair.here] = pair.there;
  for (const Rename &rename : comparison.renames)
    outcome.other.symbols.emplace(rename.symbols[0], rename.symbols[1]);
  if (wanted == Divergences::All) {
    outcome.places = std::move(comparison.places);
    outcome.pairs.clear();
    for (const Divergence &place : outcome.places)
      outcome.pairs.push_back({place.a, place.b});
  }
  if (outcome.divergence)
    outcome.other.counterparts[outcome.divergence->a] = outcome.divergence->b;
  return outcome;
}

enum Field { Pass, Unit, Here, VerdictHere, There, VerdictThere, Remark };

/// `parting` is the pair at the first divergence.
Cell cellOf(const Trace &here, const ComparePane::Outcome &outcome, Pair parting, int row,
            int column) {
  const Trace &there = *outcome.other.trace;
  const Pair pair = outcome.pairs[row];
  if (!outcome.places.empty() && (column == Pass || column == Unit || column == Remark)) {
    const Divergence &place = outcome.places[row];
    const Stage &stage = stageOf(here, there, place);
    if (column != Remark)
      return {column == Pass ? passOf(stage) : displayText(describeParts(stage, place))};
    return {displayText(describeEvent(place)), place.kind == Kind::Convergence ? Tone::Success
                                               : place.inherited               ? Tone::Neutral
                                                                               : Tone::Warning};
  }
  if (column == Remark) {
    if (pair.here == parting.here && pair.there == parting.there)
      return {"they diverge here", Tone::Warning};
    return {pair.here == 0 ? "only in B" : pair.there == 0 ? "only in A" : "", Tone::Neutral};
  }
  const bool fromHere = column < Here ? pair.here != 0 : column < There;
  const int index = fromHere ? pair.here : pair.there;
  if (index == 0)
    return {};
  const Stage &stage = (fromHere ? here : there).stages()[index - 1];
  if (column < Here)
    return column == Pass ? Cell(passOf(stage)) : Cell(unitOf(stage), Tone::Neutral);
  const Badge badge = mainBadgeOf(stage);
  return column == Here || column == There ? Cell(QString::number(index), Tone::Neutral)
                                           : Cell(badge.text, badge.tone);
}

} // namespace

ComparePane::ComparePane(Navigator &navigator)
    : Pane("Compare"), navigator_(navigator), banner_(new Banner("compareBanner")),
      list_(new Listing("pairs", {{"Pass"},
                                  {"On"},
                                  {"A", Column::Kind::Number, 5},
                                  {{}, Column::Kind::Badge, 8},
                                  {"B", Column::Kind::Number, 5},
                                  {{}, Column::Kind::Badge, 8},
                                  {{}, Column::Kind::Text, 21}})),
      all_(textButton("everyDivergence", "Every Divergence", [] {})) {
  all_->setCheckable(true);
  all_->setToolTip(
      "List only the places where a function or dispatch diverges, or converges again");
  connect(all_, &QToolButton::toggled, this, [this] {
    if (!path_.isEmpty())
      compare(!navigator_.other().trace);
  });
  setContent(columnOf({banner_, stretched(list_)}),
             {all_, textButton("chooseOther", "Compare With…", [this] { Q_EMIT otherWanted(); })});
  setFocusProxy(list_);
  connect(&navigator, &Navigator::traceChanged, this, [this](bool sameLog) {
    if (!sameLog)
      reset();
    else if (!path_.isEmpty())
      compare(!navigator_.other().trace);
  });
  connect(&navigator, &Navigator::stageChanged, this, &ComparePane::markStage);
  connect(list_, &Listing::rowChosen, this, [this](int row) {
    // What only the other trace runs is seen from the stage before it.
    const int there = pairs_[row].there;
    while (row > 0 && pairs_[row].here == 0)
      --row;
    const int here = std::max(pairs_[row].here, 1);
    OtherTrace other = navigator_.other();
    if (there != 0)
      other.counterparts[here] = there;
    navigator_.jump(here);
    navigator_.setOther(std::move(other));
  });
  reset();
}

void ComparePane::reset() {
  worker().cancel();
  path_.clear();
  pairs_.clear();
  setSummary({});
  banner_->setNotice({});
  list_->setRemark("Choose the log of another compile, to find the pass at which they diverge.");
}

void ComparePane::compareWith(const QString &path) {
  reset();
  present();
  navigator_.setOther({});
  path_ = path;
  list_->setRemark("Comparing…");
  compare(true);
}

void ComparePane::compare(bool land) {
  worker().submit<Outcome>(
      [log = navigator_.log(), path = path_,
       wanted = all_->isChecked() ? Divergences::All : Divergences::First](
          const std::stop_token &stop) { return compareWithLog(log, path, wanted, stop); },
      [this, land](Result<Outcome> outcome) {
        if (outcome)
          return showOutcome(std::move(*outcome), land);
        reset();
        banner_->setNotice(failureNotice("Cannot compare", outcome.error()));
      });
}

void ComparePane::showOutcome(Outcome outcome, bool land) {
  banner_->setNotice(outcome.notice);
  setSummary("with " + outcome.other.name);
  pairs_ = outcome.pairs;
  Pair parting{-1, -1};
  if (const auto &divergence = outcome.divergence)
    parting = {divergence->kind == Kind::OnlyInB ? 0 : divergence->a,
               divergence->kind == Kind::OnlyInA ? 0 : divergence->b};
  list_->setRows(pairs_.size(), [here = navigator_.trace(), outcome, parting](int row, int column) {
    return cellOf(*here, outcome, parting, row, column);
  });
  if (land && outcome.divergence)
    navigator_.jump(outcome.divergence->a);
  const Against against = land ? Against::OtherTrace : navigator_.against();
  navigator_.setOther(std::move(outcome.other));
  navigator_.setAgainst(against);
  markStage();
}

void ComparePane::markStage() {
  const int current = list_->currentIndex().row();
  // Several divergences may share a stage.
  if (list_->hasFocus() && current >= 0 &&
      (pairs_[current].here == 0 || pairs_[current].here == navigator_.stage().index))
    return;
  const auto pair = std::ranges::find(pairs_, navigator_.stage().index, &Pair::here);
  list_->markRow(pair == pairs_.end() ? -1 : pair - pairs_.begin());
}

} // namespace irscope::ui
