#include "ui/replay/BisectPane.h"

#include "actions/replay/ReplayWords.h"
#include "actions/text/Words.h"
#include "ui/Navigator.h"
#include "ui/TraceOpener.h"
#include "ui/common/Banner.h"
#include "ui/common/PlainText.h"
#include "ui/replay/BisectForm.h"
#include "ui/replay/CostChart.h"
#include "ui/replay/OperationList.h"
#include "ui/replay/ReplayForm.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QScrollArea>
#include <QToolButton>

namespace irscope::ui {
namespace {

Notice noticeOf(const Answer<BisectReport> &answer) {
  const Bisection &bisection = answer.value.bisection;
  const Tone tone = toneOf(answer.status);
  const QString summary = sentence(bisection.summary);
  if (bisection.outcome == BisectOutcome::Culprit)
    return {tone, summary, displayText(answer.value.decisive().culprit->reason)};
  return {tone, displayText(headlineOf(bisection.outcome)), summary};
}

QString adviceOf(const Trace &trace, const BisectReport &report, const TraceNames &names) {
  const Bisection &bisection = report.bisection;
  QStringList paragraphs;
  if (const std::optional<Culprit> &culprit = bisection.entries.front().culprit) {
    if (!culprit->permitted.empty())
      paragraphs << "Permitted. " + sentence(culprit->permitted);
    paragraphs << "To see it: " + displayText(replayCommandOf(report, names), 2000);
  }
  for (const auto &[heading, doubt] : suspectsOf(trace, bisection))
    paragraphs << QString("Unchecked. %1\nWhy: %2\nNext: %3")
                      .arg(displayText(heading, 800), displayText(doubt.reason, 800),
                           displayText(doubt.remedy, 800));
  paragraphs = paragraphs.mid(0, 20);
  if (const std::string cleared = describeCleared(trace, bisection); !cleared.empty())
    paragraphs << "Cleared. " + displayText(cleared, 800);
  if (bisection.outcome == BisectOutcome::Agree)
    paragraphs << displayText(adviceOnAgreement, 800);
  return paragraphs.join("\n\n");
}

QString notesOf(const Trace &trace, const Bisection &bisection) {
  QStringList notes;
  if (const std::string launches = describeLaunches(trace, bisection.entries.front());
      !launches.empty())
    notes << sentence("launch " + launches);
  if (const std::string inputs = describeInputs(bisection); !inputs.empty())
    notes << sentence(inputs);
  for (const Caveat &caveat : bisection.caveats)
    notes << sentence(caveat.message);
  for (const EntryBisection &entry : std::span(bisection.entries).subspan(1))
    notes << '@' + displayText(entry.entry, 80) + ": " + sentence(entry.summary);
  return notes.mid(0, 50).join('\n');
}

} // namespace

BisectPane::BisectPane(Navigator &navigator, const TraceOpener &opener, const ReplayForm &form)
    : Pane("Bisect"), navigator_(navigator), opener_(opener), form_(form), options_(new BisectForm),
      banner_(new Banner("bisectBanner")), advice_(paragraphLabel()), notes_(paragraphLabel()),
      differences_(textButton("bisectDifferences", "Show the Elements That Differ",
                              [this] {
                                const EntryBisection &decisive = report_.decisive();
                                navigator_.jump(decisive.culprit->firstBad);
                                Q_EMIT replayWanted(*decisive.culprit, decisive.entry);
                              })),
      saveReport_(textButton("bisectReport", "Save a Bug Report…",
                             [this] { Q_EMIT reportWanted(report_, names_); })),
      metric_(comboOf("metric", 18)), chart_(new CostChart(navigator)),
      operationHeading_(paragraphLabel()), operations_(new OperationList("bisectOperations")) {
  operationHeading_->setObjectName("bisectOperationHeading");
  operationHeading_->setContentsMargins(8, 6, 8, 4);
  connect(operations_, &OperationList::linkChosen, &navigator, &Navigator::showLine);
  advice_->setObjectName("bisectAdvice");
  notes_->setForegroundRole(mutedRole);
  QWidget *answer =
      columnOf({banner_,
                columnOf({rowOf({differences_, saveReport_, stretched()}, {}, 8), advice_, notes_},
                         {14, 8, 8, 8}, 8),
                stretched()});
  QScrollArea *options = scrolling(options_);
  options->setFixedWidth(fontMetrics().horizontalAdvance(u'0') * 36);
  options->hide();
  QToolButton *toggle = textButton("bisectOptions", "Options",
                                   [options] { options->setVisible(options->isHidden()); });
  toggle->setCheckable(true);
  setContent(
      rowOf({options,
             stretched(splitOf(
                 {stretched(scrolling(answer), 2),
                  stretched(columnOf({operationHeading_, operations_, stretched(chart_)}), 3)}))},
            {}, 0),
      {metric_, toggle, textButton("measure", "Bisect by Time", [this] { start(true); })});
  burst_.setSingleShot(true);
  burst_.setInterval(30);
  connect(&burst_, &QTimer::timeout, this, &BisectPane::showChecks);
  connect(metric_, &QComboBox::activated, this, &BisectPane::showChart);
  connect(&navigator, &Navigator::stagesReplaced, this, &BisectPane::reset);
  reset();
}

void BisectPane::reset() {
  worker().cancel();
  setRunning(false);
  checks_.clear();
  showChecks();
  setSummary({});
  advice_->clear();
  notes_->clear();
  differences_->hide();
  saveReport_->hide();
  operationHeading_->hide();
  operations_->hide();
  options_->offerLaunch(navigator_.trace() && !navigator_.trace()->launches().empty());
  banner_->setNotice(
      {Tone::Neutral, "Bisect (F6) finds the pass that changed the results",
       "It keeps the arguments of the Replay pane, and tries many values for the others."});
}

void BisectPane::start(bool byCost) {
  reset();
  present();
  setRunning(true);
  form_.remember();
  const auto showTimeLeft = [this, byCost](double seconds) {
    banner_->setNotice(
        {Tone::Info,
         displayText(fmt::format("{}{}…", byCost ? "Measuring every stage" : "Bisecting",
                                 describeTimeLeft(seconds))),
         "Each stage's status appears in the list of stages."});
  };
  showTimeLeft(0);
  const auto onTimeLeft = [this, showTimeLeft](double seconds) {
    worker().tell(std::bind_front(showTimeLeft, seconds));
  };
  const auto onStage = [this](const std::string & /*entry*/, const StageCheck &check) {
    worker().tell([this, check] {
      checks_[check.index] = check;
      if (!burst_.isActive())
        burst_.start();
    });
  };
  worker().submit<Answer<BisectReport>>(
      [trace = navigator_.trace(), asked = form_.request(), settings = options_->settings(),
       keepsToEntry = options_->keepsToEntry(), keepsToLaunch = options_->keepsToLaunch(), byCost,
       onStage, onTimeLeft](const std::stop_token &stop) -> Result<Answer<BisectReport>> {
        BisectRequest request = TRY(bisectRequestOf(TRY(asked), TRY(settings)));
        if (!keepsToEntry)
          request.replay.compile.entry.clear();
        if (!keepsToLaunch)
          request.replay.launch.reset();
        request.byTime = byCost;
        request.onStage = onStage;
        request.onTimeLeft = onTimeLeft;
        return findCulprit(*trace, std::move(request), stop);
      },
      std::bind_front(&BisectPane::finish, this));
}

void BisectPane::finish(const Result<Answer<BisectReport>> &answer) {
  setRunning(false);
  if (!answer)
    return banner_->setNotice(failureNotice("Cannot bisect", answer.error()));
  const Bisection &bisection = answer->value.bisection;
  report_ = answer->value;
  names_ = {opener_.files().log.toStdString(), opener_.files().input.toStdString()};
  const EntryBisection &decisive = report_.decisive();
  saveReport_->show();
  for (const StageCheck &check : bisection.stages)
    checks_[check.index] = check;
  showChecks();
  banner_->setNotice(noticeOf(*answer));
  advice_->setText(adviceOf(*navigator_.trace(), report_, names_));
  notes_->setText(notesOf(*navigator_.trace(), bisection));
  if (!bisection.device.empty())
    setSummary(
        displayText(fmt::format("@{} on {}", decisive.entry,
                                describeDevice(bisection.device, bisection.deviceDescription))));
  if (!decisive.culprit)
    return;
  differences_->setText(referenceFor(*decisive.culprit) ? "Show the Elements That Differ"
                                                        : "Replay It");
  differences_->show();
  navigator_.setAgainst(Against::Previous);
  navigator_.jump(decisive.culprit->stages.last);
  if (decisive.culprit->operation)
    showOperation(*decisive.culprit->operation);
}

void BisectPane::showOperation(const WrongOperation &operation) {
  std::vector<OperationList::Row> rows;
  for (const SuspectOperation &suspect : shownSuspectsOf(operation))
    rows.push_back({suspect, operation.isSure ? "wrong" : "suspect",
                    operation.isSure ? Tone::Error : Tone::Warning});
  std::string heading = headingOf(operation) + '.';
  if (operation.guard) {
    rows.push_back({{*operation.guard}, "guard", Tone::Info});
    heading +=
        fmt::format(" {}: {}.", describeGuard(operation.element), describeLine(*operation.guard));
  }
  operationHeading_->setText(displayText(heading, 800));
  operationHeading_->show();
  operations_->setFixedHeight(
      operations_->verticalHeader()->defaultSectionSize() * static_cast<int>(rows.size()) + 4);
  operations_->show();
  operations_->setOperations(operation.stage, std::move(rows));
  operations_->follow(0);
}

void BisectPane::stop() {
  if (!running_)
    return;
  worker().cancel();
  setRunning(false);
  banner_->setNotice({Tone::Warning, "The bisection was stopped",
                      "The stages that it ran are kept, so starting again goes on from there."});
}

void BisectPane::showChecks() {
  burst_.stop();
  const QString chosen = metric_->currentText();
  metric_->clear();
  for (int index = 0; const CostChart::Metric &metric : CostChart::metrics()) {
    if (std::ranges::any_of(checks_, [&](const auto &check) {
          return check.second.cost && metric.of(*check.second.cost);
        }))
      metric_->addItem(metric.name, index);
    ++index;
  }
  metric_->setCurrentIndex(std::max(0, metric_->findText(chosen)));
  metric_->setVisible(metric_->count() > 0);
  showChart();
  Q_EMIT checksChanged();
}

void BisectPane::showChart() {
  chart_->setCosts(checks_, CostChart::metrics()[metric_->currentData().toInt()]);
}

void BisectPane::setRunning(bool running) {
  if (std::exchange(running_, running) != running)
    Q_EMIT runningChanged();
}

} // namespace irscope::ui
