#include "ui/reports/FailurePane.h"

#include "actions/history/ExplanationText.h"
#include "core/support/Text.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"
#include "ui/stages/StageWords.h"

#include <QLabel>
#include <QScrollArea>

namespace irscope::ui {
namespace {

constexpr size_t mostQuoted = 6;

/// All but the first error, which the banner has.
QString detailsOf(const Trace &trace, const Explanation &explanation) {
  QStringList paragraphs;
  if (explanation.breakage || !explanation.failed)
    paragraphs << displayText(trim(summarizeFailure(trace, explanation).value_or("")), 1200)
                      .replace('\n', ' ');
  if (const auto &target = explanation.target) {
    QString place = "The error points at the " + displayText(target->name) +
                    QString(" on line %1").arg(target->firstLine);
    if (!target->enclosing.empty())
      place += ", directly within " + displayText(target->enclosing.back(), 120);
    if (!target->lookalikes.empty())
      place += "; " + counted(target->lookalikes.size(), "other fits", "others fit") + " as well";
    paragraphs << place + '.';
  }
  if (explanation.breakage) {
    QStringList quoted;
    for (const std::string &line : explanation.breakage->report.quoted)
      quoted << displayText(line, 160);
    paragraphs << quoted.mid(0, mostQuoted).join('\n');
  } else if (explanation.crash) {
    QStringList frames;
    for (const std::string &frame : explanation.crash->frames)
      frames << "  in " + displayText(frame, 160);
    paragraphs << frames.join('\n');
  }
  for (size_t index = 1; index < std::min(explanation.diagnostics.size(), mostQuoted); ++index) {
    const Diagnostic &diagnostic = explanation.diagnostics[index];
    if (diagnostic.severity != "note")
      paragraphs << displayText(diagnostic.severity + ": " + diagnostic.message, 160);
  }
  paragraphs.removeAll(QString());
  return paragraphs.join("\n\n");
}

} // namespace

FailurePane::FailurePane(Navigator &navigator)
    : Pane("Failure"), navigator_(navigator), banner_(new Banner("failureBanner")),
      details_(paragraphLabel()),
      list_(new Listing("failureHistory", {{"Stage", Column::Kind::Number, 5},
                                           {"Pass"},
                                           {"Its part in the failure", Column::Kind::Text, 25}})) {
  details_->setObjectName("failureDetails");
  details_->setContentsMargins(12, 8, 10, 8);
  setContent(splitOf(
      {stretched(scrolling(columnOf({banner_, details_, stretched()})), 2), stretched(list_, 3)}));
  setFocusProxy(list_);
  connect(&navigator, &Navigator::stagesReplaced, this, [this] {
    announced_ = false;
    explanation_ = {};
    status_ = Status::Done;
    showExplanation();
  });
  connect(&navigator, &Navigator::traceChanged, this, [this] { explain(std::nullopt); });
  connect(&navigator, &Navigator::stageChanged, this, &FailurePane::followSelection);
  connect(list_, &Listing::rowChosen, this,
          [this](int row) { navigator_.jump(steps_[row].stage.index); });
}

void FailurePane::followSelection() {
  const Stage &stage = navigator_.stage();
  const auto step =
      std::ranges::find(steps_, stage.index, [](const Step &one) { return one.stage.index; });
  list_->markRow(step == steps_.end() ? -1 : step - steps_.begin());
  const bool another = stage.index != explanation_.failed &&
                       std::ranges::count(explanation_.wrappers, stage.index) == 0;
  if (stage.failed && another && explanation_.hasFailure())
    explain(stage.index);
}

void FailurePane::explain(std::optional<int> stage) {
  worker().submit<Answer<Explanation>>(
      std::bind_front(explainCompile, navigator_.log(), stage),
      [this](const Result<Answer<Explanation>> &answer) {
        explanation_ = answer ? answer->value : Explanation();
        status_ = answer ? answer->status : statusOf(answer.error().kind);
        showExplanation();
        if (!answer)
          banner_->setNotice(failureNotice("No explanation", answer.error()));
        if (!explanation_.hasFailure() || std::exchange(announced_, true))
          return;
        present();
        if (navigator_.hasMoved())
          return;
        if (explanation_.failed)
          navigator_.jump(*explanation_.failed);
        else if (explanation_.breakage && explanation_.breakage->firstShown)
          navigator_.jump(*explanation_.breakage->firstShown);
        else if (explanation_.lastGood)
          navigator_.jump(explanation_.lastGood->first);
      });
}

void FailurePane::showExplanation() {
  std::string error;
  const std::optional<Breakage> &breakage = explanation_.breakage;
  if (breakage && !breakage->report.message.empty())
    error = breakage->report.message;
  else if (explanation_.crash)
    error = explanation_.crash->cause;
  else if (!explanation_.diagnostics.empty())
    error = explanation_.diagnostics.front().message;

  Notice notice{toneOf(status_), "The compiler failed without naming a pass",
                displayText(error, 600)};
  setSummary({});
  if (explanation_.failed) {
    const Stage stage = navigator_.trace()->stage(*explanation_.failed).value_or(Stage());
    const char *verb = !breakage ? (explanation_.crash ? "crashed" : "failed")
                       : breakage->doubt == Breakage::Doubt::None ? "broke the IR"
                                                                  : "probably broke the IR";
    notice.title = QString("Stage %1 %2: ").arg(stage.index).arg(verb) + passOf(stage);
    setSummary(unitOf(stage));
  } else if (!explanation_.pass.empty()) {
    notice.title = (breakage ? "The IR was broken by " : "The compiler failed in ") +
                   displayText(explanation_.pass, 120);
  } else if (breakage) {
    notice.title = "LLVM's verifier rejected the IR";
  }
  banner_->setNotice(explanation_.hasFailure() ? notice
                                               : Notice{toneOf(status_), displayText(noFailure)});
  details_->setText(explanation_.hasFailure() ? detailsOf(*navigator_.trace(), explanation_)
                                              : QString());
  listSteps();

  const auto &target = explanation_.target;
  if (target && explanation_.failed)
    Q_EMIT offenceFound(Offence{*explanation_.failed, target->side, target->firstLine, target->text,
                                "error: " + error.substr(0, 400)});
}

void FailurePane::listSteps() {
  // A later role replaces an earlier one.
  std::map<int, std::pair<QString, Tone>> roles;
  for (const int stage : explanation_.history)
    roles[stage] = {"changed the unit", Tone::Neutral};
  if (explanation_.lastGood && !explanation_.failed)
    roles[explanation_.lastGood->first] = {"the last IR before it", Tone::Info};
  if (const auto &target = explanation_.target) {
    for (const int stage : target->passedOverBy)
      roles[stage] = {"changed another, left this", Tone::Warning};
    for (const LineOrigin &origin : target->origins)
      roles[origin.stage] = {&origin != &target->origins.front() ? "changed the operation"
                             : origin.cause == Cause::Pass       ? "made the operation"
                                                                 : "first shows the operation",
                             Tone::Info};
  }
  if (const auto &breakage = explanation_.breakage) {
    if (breakage->firstShown)
      roles[*breakage->firstShown] = {"first shows the code", Tone::Info};
    for (const int stage : breakage->suspects)
      roles[stage] = {"a suspect", Tone::Warning};
  }
  for (const int stage : explanation_.otherFailures)
    roles[stage] = {"another failure", Tone::Error};
  for (const int stage : explanation_.wrappers)
    roles[stage] = {"failed with it", Tone::Neutral};
  if (explanation_.failed)
    roles[*explanation_.failed] = {explanation_.breakage ? "left the broken IR" : "failed",
                                   Tone::Error};

  steps_.clear();
  for (const auto &[stage, role] : roles)
    steps_.push_back({navigator_.trace()->stage(stage).value_or(Stage()), role.first, role.second});
  list_->setRows(steps_.size(), [this](int row, int column) -> Cell {
    const Step &step = steps_[row];
    return column == 0   ? Cell(QString::number(step.stage.index), Tone::Neutral)
           : column == 1 ? Cell(passOf(step.stage))
                         : Cell(step.role, step.tone);
  });
  const auto failed = roles.find(explanation_.failed.value_or(-1));
  if (failed != roles.end())
    list_->markRow(std::distance(roles.begin(), failed));
}

} // namespace irscope::ui
