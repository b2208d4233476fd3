#include "ui/reports/SearchPane.h"

#include "ui/Navigator.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"
#include "ui/stages/StageWords.h"

#include <QCheckBox>
#include <QLineEdit>

namespace irscope::ui {
namespace {

Cell cellOf(const FoundStage &found, int column) {
  const Sighting &sighting = found.sighting;
  const auto signedCount = [](const char *sign, int count) {
    return count == 0 ? QString() : sign + QString::number(count);
  };
  switch (column) {
  case 0:
    return {QString::number(sighting.stage), Tone::Neutral};
  case 1:
    return (sighting.cause == Cause::Pass || sighting.stage == 0 ? "" : "or before: ") +
           passOf(found.stage);
  case 2:
    return {signedCount("+", sighting.appeared), Tone::Success};
  case 3:
    return {signedCount("−", sighting.disappeared), Tone::Error};
  case 4:
    return QString::number(sighting.total);
  default:
    return {displayText(found.line()),
            sighting.appeared == 0 ? std::optional(Tone::Neutral) : std::nullopt};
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
    Q_EMIT lineChosen(found_[row].stage.index, found_[row].line());
  };
  connect(list_, &Listing::rowChosen, this, choose);
  connect(pattern_, &QLineEdit::returnPressed, this, [this, choose] {
    if (found_.empty())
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
  found_.clear();
  setSummary({});
  list_->setRemark(typed.isEmpty() ? "Type an operation, a type or an attribute, to see which "
                                     "passes bring it in and which take it out."
                                   : "Searching…");
  if (typed.isEmpty())
    return;
  const Pattern pattern{typed.toStdString(), !regular_->isChecked(), typed == typed.toLower()};
  worker().submit<Answer<std::vector<FoundStage>>>(
      std::bind_front(findLines, navigator_.log(), pattern),
      [this](Result<Answer<std::vector<FoundStage>>> answer) {
        if (!answer)
          return list_->setFailure(answer.error());
        found_ = std::move(answer->value);
        if (found_.empty())
          return list_->setRemark(displayText(nothingFound));
        setSummary("it comes or goes at " + counted(found_.size(), "stage", "stages"));
        list_->setRows(found_.size(),
                       [this](int row, int column) { return cellOf(found_[row], column); });
      });
}

} // namespace irscope::ui
