#include "ui/reports/SearchPane.h"

#include "actions/LoadedLog.h"
#include "ui/Navigator.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"
#include "ui/stages/StageWords.h"

#include <QCheckBox>
#include <QLineEdit>

namespace irscope::ui {
namespace {

const std::string &lineOf(const Sighting &sighting) {
  return sighting.newLine.empty() ? sighting.oldLine : sighting.newLine;
}

Cell cellOf(const Trace &trace, const Sighting &sighting, int column) {
  const auto signedCount = [](const char *sign, int count) {
    return count == 0 ? QString() : sign + QString::number(count);
  };
  switch (column) {
  case 0:
    return {QString::number(sighting.stage), Tone::Neutral};
  case 1:
    return (sighting.cause == Cause::Pass || sighting.stage == 0 ? "" : "or before: ") +
           passOf(trace.stage(sighting.stage).value_or(Stage()));
  case 2:
    return {signedCount("+", sighting.appeared), Tone::Success};
  case 3:
    return {signedCount("−", sighting.disappeared), Tone::Error};
  case 4:
    return QString::number(sighting.total);
  default:
    return {displayText(lineOf(sighting)),
            sighting.newLine.empty() ? std::optional(Tone::Neutral) : std::nullopt};
  }
}

} // namespace

SearchPane::SearchPane(const Navigator &navigator)
    : Pane("Search"), navigator_(navigator), pattern_(fieldOf("pattern", "Find in all stages")),
      regular_(new QCheckBox("Regular expression")) {
  constexpr auto number = Column::Kind::Number;
  list_ = new Listing("sightings", {{"Stage", number, 5},
                                    {"Pass", Column::Kind::Text, 34},
                                    {"New", number, 4},
                                    {"Gone", number, 4},
                                    {"Total", number, 5},
                                    {"One of the lines", Column::Kind::Code}});
  regular_->setObjectName("regular");
  pattern_->setFont(codeFont());
  setContent(list_, {stretched(pattern_), regular_});
  setFocusProxy(pattern_);
  connect(pattern_, &QLineEdit::textChanged, this, &SearchPane::invalidate);
  connect(regular_, &QCheckBox::toggled, this, &SearchPane::invalidate);
  connect(&navigator, &Navigator::traceChanged, this, &SearchPane::invalidate);
  const auto choose = [this](int row) {
    Q_EMIT lineChosen(sightings_[row].stage, lineOf(sightings_[row]));
  };
  connect(list_, &Listing::rowChosen, this, choose);
  connect(pattern_, &QLineEdit::returnPressed, this, [this, choose] {
    if (sightings_.empty())
      return;
    list_->setFocus();
    list_->markRow(0);
    choose(0);
  });
}

void SearchPane::lookFor(const QString &text) {
  present();
  if (text.isEmpty())
    return;
  regular_->setChecked(false);
  pattern_->setText(text);
}

void SearchPane::begin(const QString &text) {
  lookFor(text);
  pattern_->setFocus();
  pattern_->selectAll();
}

void SearchPane::refresh() {
  const QString typed = pattern_->text();
  sightings_.clear();
  setSummary({});
  list_->setRemark(typed.isEmpty() ? "Type an operation, a type or an attribute, to see which "
                                     "passes bring it in and which take it out."
                                   : "Searching…");
  if (typed.isEmpty())
    return;
  const Pattern pattern{typed.toStdString(), !regular_->isChecked(), typed == typed.toLower()};
  worker().submit<std::vector<Sighting>>(
      [history = navigator_.history(),
       pattern](const std::stop_token &stop) -> Result<std::vector<Sighting>> {
        return findText(history->trace(), *TRY(history->get(stop)), pattern, stop);
      },
      [this](Result<std::vector<Sighting>> sightings) {
        if (!sightings || sightings->empty())
          return list_->setRemark(sightings ? "No stage has it."
                                            : displayText(sightings.error().message));
        sightings_ = std::move(*sightings);
        setSummary("it comes or goes at " + counted(sightings_.size(), "stage", "stages"));
        list_->setRows(sightings_.size(), [this, trace = navigator_.trace()](int row, int column) {
          return cellOf(*trace, sightings_[row], column);
        });
      });
}

} // namespace irscope::ui
