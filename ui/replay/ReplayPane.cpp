#include "ui/replay/ReplayPane.h"

#include "actions/replay/PtxAction.h"
#include "actions/replay/ReplayWords.h"
#include "ui/Navigator.h"
#include "ui/common/Listing.h"
#include "ui/replay/EditPane.h"
#include "ui/replay/OperationList.h"
#include "ui/replay/OriginView.h"
#include "ui/replay/OutputView.h"
#include "ui/replay/ReplayForm.h"
#include "ui/replay/ReplayTabs.h"

#include <QComboBox>
#include <QLabel>
#include <QScrollArea>

namespace irscope::ui {
namespace {

enum Comparand { Nothing, Input, Pinned };

} // namespace

ReplayPane::ReplayPane(const Navigator &navigator, const EditPane &editor,
                       std::filesystem::path programFolder)
    : Pane("Replay"), navigator_(navigator), editor_(editor),
      form_(new ReplayForm(std::move(programFolder))),
      against_(comboOf("compareOutputs", 14, {"nothing", "the stage's input", "the pinned stage"})),
      banner_(new Banner("replayBanner")), tabs_(new ReplayTabs) {
  QScrollArea *settings = scrolling(form_);
  settings->setFixedWidth(fontMetrics().horizontalAdvance(u'0') * 36);
  setContent(
      rowOf({settings, stretched(columnOf({banner_, stretched(tabs_), stretched(nullptr, 0)}))}, {},
            0),
      {mutedLabel("Compare outputs with"), against_});
  connect(&tabs_->outputs().origin().operations(), &OperationList::linkChosen, this,
          &ReplayPane::lineChosen);
  settle_.setSingleShot(true);
  settle_.setInterval(200);
  connect(&settle_, &QTimer::timeout, this, &ReplayPane::findStageEntries);
  connect(&navigator, &Navigator::traceChanged, this, [this](bool sameLog) {
    form_->setLaunches(navigator_.trace() ? navigator_.trace()->launches()
                                          : std::vector<RecordedLaunch>());
    form_->setCompilation(navigator_.stage().compilation);
    if (sameLog)
      return;
    form_->withdrawCommands();
    form_->setEntries({});
  });
  connect(&navigator, &Navigator::stageChanged, this, &ReplayPane::leaveStage);
  connect(&tabs_->faults(), &Listing::rowChosen, this, &ReplayPane::markFault);
}

bool ReplayPane::busy() const {
  return Pane::busy() || settle_.isActive() || tabs_->busy();
}

QString ReplayPane::subject() const {
  return QString(edit_ ? "Your edit of stage %1" : "Stage %1").arg(navigator_.stage().index);
}

void ReplayPane::leaveStage() {
  entriesAreCurrent_ = false;
  form_->setCompilation(navigator_.stage().compilation);
  edit_.reset();
  settle_.stop();
  setRunning(false);
  if (report_.messages)
    showReport({});
  invalidate();
}

void ReplayPane::refresh() {
  if (running_ || entriesAreCurrent_)
    return;
  banner_->setNotice(
      {Tone::Neutral,
       QString("Run (F5) compiles stage %1 to PTX and runs it").arg(navigator_.stage().index)});
  settle_.start();
}

void ReplayPane::findStageEntries() {
  settle_.stop();
  worker().submit<std::vector<Signature>>(
      [trace = navigator_.trace(), stage = navigator_.stage().index,
       asked = form_->request()](const std::stop_token &stop) -> Result<std::vector<Signature>> {
        CompileRequest request = TRY(asked).compile;
        request.stage = stage;
        return TRY(listEntries(*trace, std::move(request), stop)).value;
      },
      [this](Result<std::vector<Signature>> entries) {
        // The form stays, so that what the user typed outlasts a stage that cannot be read. An edit
        // may be just what such a stage needs.
        if (!entries && !(running_ && edit_))
          return showError(entries.error());
        if (entries)
          form_->setEntries(std::move(*entries), navigator_.stage().symbol);
        entriesAreCurrent_ = entries.has_value();
        if (running_)
          startReplay();
      });
}

void ReplayPane::run() {
  const int stage = navigator_.stage().index;
  const std::optional<int> pinned = navigator_.pinned();
  edit_ = editor_.edit();
  wantedEntry_.clear();
  culprit_.reset();
  if (edit_)
    begin(Reference{{stage}, "the original"});
  else if (against_->currentIndex() == Nothing)
    begin(std::nullopt);
  else if (against_->currentIndex() == Input)
    begin(Reference{{stage, Side::Before}, "its input"});
  else if (pinned)
    begin(Reference{{*pinned}, QString("stage %1").arg(*pinned)});
  else
    showError({ErrorKind::BadInput, "no stage is pinned to compare with; Shift+P pins one"});
}

void ReplayPane::runCulprit(const Culprit &culprit, const std::string &entry) {
  edit_.reset();
  wantedEntry_ = entry;
  culprit_ = culprit;
  const std::optional<ReferenceRun> earlier = referenceFor(culprit);
  if (!earlier)
    return begin(std::nullopt);
  const ReferenceRun &reference = *earlier;
  // So that running again, with other arguments, compares the same two.
  const bool isResult = reference.side == Side::After;
  if (reference.stage + (isResult ? 1 : 0) == navigator_.stage().index)
    against_->setCurrentIndex(Input);
  begin(Reference{reference,
                  QString(isResult ? "stage %1" : "the input of stage %1").arg(reference.stage)});
}

void ReplayPane::begin(std::optional<Reference> reference) {
  reference_ = std::move(reference);
  showReport({.notice = {Tone::Info, subject() + " is being compiled and run…"}});
  setRunning(true);
  present();
  if (entriesAreCurrent_)
    startReplay();
  else
    findStageEntries();
}

void ReplayPane::startReplay() {
  form_->chooseEntry(wantedEntry_);
  if (const std::optional<Culprit> culprit = std::exchange(culprit_, std::nullopt))
    form_->setInput(culprit->input, culprit->isUndefined);
  form_->remember();
  worker().submit<ReplayReport>(
      [trace = navigator_.trace(), stage = navigator_.stage().index, asked = form_->request(),
       edit = edit_, reference = reference_,
       subject = subject()](const std::stop_token &stop) -> Result<ReplayReport> {
        RunRequest request{TRY(asked)};
        request.replay.compile.stage = stage;
        if (edit)
          request.edit = {*edit, "the edit"};
        if (reference)
          request.reference = reference->run;
        return reportOn(runStage(*trace, std::move(request), stop), subject,
                        reference ? reference->name : QString());
      },
      [this, asked = form_->request()](Result<ReplayReport> report) mutable {
        if (!report)
          return showError(report.error());
        showReport(std::move(*report));
        asked->compile.stage = navigator_.stage().index;
        if (!edit_)
          tabs_->outputs().origin().setRun(navigator_.trace(), *asked,
                                           isGpu(report_.replay->device));
        setRunning(false);
        markFault(0);
        Q_EMIT replayed(edit_.has_value());
        if (asked && !report_.replay->device.empty()) {
          asked->device = report_.replay->device;
          Q_EMIT ranOn(*asked);
        }
      });
}

void ReplayPane::showReport(ReplayReport report) {
  report_ = std::move(report);
  banner_->setNotice(report_.notice);
  tabs_->setReport(report_);
}

void ReplayPane::markFault(int row) {
  const Replay &replay = *report_.replay;
  // An edit has lines of its own.
  if (!replay.fault || !replay.error || edit_)
    return;
  if (const auto &operation = row == 0 ? replay.fault->operation : replay.fault->other;
      operation && operation->line != 0)
    Q_EMIT lineChosen({{navigator_.stage().index, static_cast<int>(operation->line)},
                        Tone::Error,
                        replay.error->message});
}

void ReplayPane::showError(const Error &error) {
  showReport(reportOn(failedRun(navigator_.stage().index, error), subject()));
  setRunning(false);
}

void ReplayPane::stop() {
  if (!running_)
    return;
  worker().cancel();
  setRunning(false);
  banner_->setNotice({Tone::Warning, subject() + " was stopped"});
}

void ReplayPane::setRunning(bool running) {
  if (std::exchange(running_, running) != running)
    Q_EMIT runningChanged();
}

} // namespace irscope::ui
