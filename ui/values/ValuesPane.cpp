#include "ui/values/ValuesPane.h"

#include "actions/replay/ValueWords.h"
#include "core/support/Text.h"
#include "ui/code/CodeBrowser.h"
#include "ui/code/CodeView.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"
#include "ui/stages/StagePane.h"

#include <QLineEdit>
#include <QToolButton>

namespace irscope::ui {
namespace {

enum ColumnNumber { Iteration = 3, Own, Other };

/// Qt's headers keep a record for each row.
constexpr size_t mostRows = 1 << 20;
constexpr size_t elementsInRow = 4;
constexpr size_t mostElementsInFull = 1 << 20;
constexpr size_t elementsOfHugeValue = 256;

Cell cellOf(const ValuePair &pair, size_t row, int column) {
  const ValuePair::Half &half = column == Other ? pair.other : pair.own;
  if (!half.history || row >= half.history->kept())
    return {};
  const ValueHistory &history = *half.history;
  if (column <= Iteration)
    return {displayText(describePlace(history, history.placeAt(row))[column]), Tone::Neutral};
  if (history.bytesAt(row) > mostElementsInFull)
    return {"choose the row to see it", Tone::Neutral};
  const Sample sample = history.at(row);
  const bool differs = column == Own && pair.firstDifference && row < pair.other.history->kept() &&
                       pair.other.history->at(row).value != sample.value;
  return {
      displayText(describeSample(history, sample, half.addresses(), elementsInRow)).simplified(),
      differs ? std::optional(Tone::Error) : std::nullopt};
}

std::string textOf(const ValuePair::Half &half, size_t row) {
  const Sample sample = half.history->at(row);
  const bool isHuge = sample.value.elementCount() > mostElementsInFull;
  return describeSample(*half.history, sample, half.addresses(),
                        isHuge ? elementsOfHugeValue : SIZE_MAX) +
         '\n';
}

/// A diff, where the other side differs.
Result<SharedDocument> documentOf(const ValuePair &pair, size_t row) {
  const std::string own = textOf(pair.own, row);
  if (!pair.areAligned() || row >= pair.other.history->kept())
    return textDocument(own, Language::Plain);
  const std::string other = textOf(pair.other, row);
  if (own == other)
    return textDocument(own, Language::Plain);
  return diffDocument(
      TRY(diffTexts(pair.isAfter ? other : own, pair.isAfter ? own : other, DiffMode::Text)),
      Language::Plain);
}

Notice noticeOf(const ValuePair &pair) {
  const Answer<ValuesReport> &answer = *pair.own.answer;
  QStringList details{pair.otherTitle() + ": " + pair.verdict + '.'};
  if (const std::optional<Error> &fault = answer.value.observed.fault)
    details << "The run stopped at a fault: " + displayText(fault->message) + '.';
  if (pair.own.history->kept() > mostRows)
    details << QString("The table has the first %L1.").arg(mostRows);
  for (const Caveat &caveat : answer.caveats)
    details << sentence(caveat.message);
  return {toneOf(answer.status), displayText(describeHistory(*pair.own.history)),
          details.join(' ')};
}

} // namespace

ValuesPane::ValuesPane(const Navigator &navigator, StagePane &stage)
    : Pane("Values"), navigator_(navigator), launch_(fieldOf("valuesLaunch", "any")),
      block_(fieldOf("valuesBlock", "any")), thread_(fieldOf("valuesThread", "any")),
      save_(textButton("saveValues", "Save…",
                       [this] {
                         Q_EMIT exportWanted([half = pair_.own] {
                           return encodeValues(*half.history, half.addresses());
                         });
                       })),
      banner_(new Banner("valuesBanner")),
      samples_(new Listing("valueSamples", {{"Launch", Column::Kind::Number, 7},
                                            {"Block", Column::Kind::Number, 9},
                                            {"Thread", Column::Kind::Number, 9},
                                            {"Iteration", Column::Kind::Number, 9},
                                            {"Value", Column::Kind::Code},
                                            {"Before the pass", Column::Kind::Code}})),
      elements_(new CodeView("valueElements")), tip_(*stage.browser().view().viewport()) {
  setContent(columnOf({banner_, stretched(splitOf({stretched(samples_), stretched(elements_)}))}),
             {mutedLabel("Launch"), launch_, mutedLabel("Block"), block_, mutedLabel("Thread"),
              thread_, save_});
  for (QLineEdit *field : {launch_, block_, thread_}) {
    field->setMaximumWidth(fontMetrics().horizontalAdvance(u'0') * 9);
    connect(field, &QLineEdit::returnPressed, this, &ValuesPane::invalidate);
  }
  connect(samples_, &Listing::rowChosen, this, &ValuesPane::showSample);

  CodeBrowser &browser = stage.browser();
  connect(&browser, &CodeBrowser::nameHovered, this,
          [this, &stage](const Place &use, const Place &definition, QPoint screenPosition) {
            if (auto subject = subjectAt(stage.content(), use, definition); subject && lookup_)
              tip_.show(lookup_, std::move(*subject), screenPosition);
          });
  // A click beside any value stands for its line, such as that of a store.
  connect(&browser, &CodeBrowser::clicked, this,
          [this, &stage](const Place &use, const std::optional<Place> &definition) {
            const auto named =
                definition ? subjectAt(stage.content(), use, *definition) : std::nullopt;
            choose(named.value_or(ValueSubject{stage.content(), use}));
          });
  connect(&browser.view(), &CodeView::documentChanged, this, [this] { tip_.cancel(); });
  connect(&navigator, &Navigator::stageChanged, this, [this] { choose(std::nullopt); });
  connect(&navigator, &Navigator::traceChanged, this, [this](bool sameLog) {
    if (!sameLog)
      request_.reset();
    lookup_ = request_ ? std::make_shared<ValueLookup>(navigator_.trace(), *request_) : nullptr;
  });
}

void ValuesPane::setRun(ReplayRequest request) {
  request_ = std::move(request);
  lookup_ = std::make_shared<ValueLookup>(navigator_.trace(), *request_);
  tip_.cancel();
  invalidate();
}

void ValuesPane::choose(std::optional<ValueSubject> subject) {
  subject_ = std::move(subject);
  invalidate();
}

void ValuesPane::refresh() {
  showPair({});
  if (!lookup_ || !subject_)
    return samples_->setRemark(lookup_ ? "Click a value in the code"
                                       : "Run a stage (F5), and then click a value in the code");
  samples_->setRemark("Running the stage on the emulator…");
  worker().submit<ValuePair>(
      [lookup = lookup_, subject = *subject_,
       filter = parseProbeFilter(typedIn(launch_), typedIn(block_), typedIn(thread_))](
          const std::stop_token &stop) -> Result<ValuePair> {
        return lookup->find(subject, TRY(filter), stop);
      },
      [this](Result<ValuePair> pair) {
        if (pair)
          return showPair(std::move(*pair));
        showPair({});
        banner_->setNotice(failureNotice("No value to show", pair.error()));
      });
}

void ValuesPane::showPair(ValuePair pair) {
  pair_ = std::move(pair);
  const ValueHistory *history = pair_.own.history;
  sampleWorker_.cancel();
  elements_->setDocument(nullptr);
  elements_->setVisible(history && !history->site().shape.empty());
  save_->setEnabled(history != nullptr);
  banner_->setNotice(history ? noticeOf(pair_) : Notice());
  setSummary(history ? displayText(pair_.own.answer->value.observed.text) : QString());
  samples_->setTitle(Other, pair_.otherTitle());
  samples_->setRows(history ? std::min(history->kept(), mostRows) : 0,
                    [shown = pair_](int row, int column) { return cellOf(shown, row, column); });
  if (history && history->kept() > 0) {
    const int row = static_cast<int>(std::min(pair_.firstDifference.value_or(0), mostRows - 1));
    samples_->markRow(row);
    showSample(row);
  }
}

void ValuesPane::showSample(int row) {
  sampleWorker_.submit<SharedDocument>(
      [pair = pair_, row](const std::stop_token &) { return documentOf(pair, row); },
      [this](const Result<SharedDocument> &document) {
        elements_->setDocument(document.value_or(nullptr));
      });
}

} // namespace irscope::ui
