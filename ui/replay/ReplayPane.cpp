#include "ui/replay/ReplayPane.h"

#include "ui/common/PlainText.h"
#include "ui/replay/ArgumentForm.h"
#include "ui/replay/ReplayTabs.h"

#include <QAction>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QScrollArea>
#include <QSpinBox>
#include <QToolButton>

namespace irscope::ui {
namespace {

QToolButton *buttonFor(QAction *action) {
  auto *button = new QToolButton;
  button->setObjectName(action->objectName() + "Button");
  button->setDefaultAction(action);
  button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  return button;
}

QHBoxLayout *rowOf(std::initializer_list<QWidget *> parts) {
  auto *row = new QHBoxLayout;
  for (QWidget *part : parts)
    row->addWidget(part);
  return row;
}

} // namespace

ReplayPane::ReplayPane(std::filesystem::path programFolder)
    : programFolder_(std::move(programFolder)), run_(new QAction("&Run", this)),
      stop_(new QAction("&Stop", this)), banner_(new Banner("replayBanner")),
      tabs_(new ReplayTabs) {
  run_->setObjectName("run");
  run_->setShortcuts({Qt::Key_F5, Qt::CTRL | Qt::Key_Return});
  run_->setIconText("▶ Run");
  run_->setToolTip("Replay the selected stage (F5)");
  stop_->setIconText("■ Stop");
  stop_->setToolTip("Stop the replay (Shift+F5)");
  stop_->setObjectName("stop");
  stop_->setShortcut(Qt::SHIFT | Qt::Key_F5);
  connect(run_, &QAction::triggered, this, &ReplayPane::run);
  connect(stop_, &QAction::triggered, this, &ReplayPane::stop);
  settle_.setSingleShot(true);
  settle_.setInterval(200);
  connect(&settle_, &QTimer::timeout, this, &ReplayPane::findStageEntries);

  auto *results = new QVBoxLayout;
  results->setSpacing(4);
  results->addWidget(banner_);
  results->addWidget(tabs_, 1);
  results->addStretch();
  auto *layout = new QHBoxLayout(this);
  layout->setContentsMargins(10, 0, 0, 0);
  layout->setSpacing(10);
  layout->addWidget(makeForm());
  layout->addLayout(results, 1);
  setRunning(false);
}

QWidget *ReplayPane::makeForm() {
  entry_ = new QComboBox;
  entry_->setObjectName("entry");
  entry_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  device_ = new QComboBox;
  device_->setObjectName("device");
  device_->addItem("auto: a GPU if there is one", "auto");
  device_->addItem("cuda: the GPU", "cuda");
  device_->addItem("cpu: the PTX emulator", "cpu");
  seed_ = new QSpinBox;
  seed_->setRange(0, 999'999);
  timeLimit_ = new QSpinBox;
  timeLimit_->setRange(1, 9999);
  timeLimit_->setValue(static_cast<int>(CompileRequest().timeoutSeconds));
  timeLimit_->setSuffix(" s");
  for (QSpinBox *box : {seed_, timeLimit_})
    box->setButtonSymbols(QSpinBox::NoButtons);
  arguments_ = new ArgumentForm;
  connect(entry_, &QComboBox::activated, this,
          [this](int entry) { arguments_->setSignature(entries_[entry]); });

  auto *scroller = new QScrollArea;
  scroller->setWidget(arguments_);
  scroller->setWidgetResizable(true);
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

  QLabel *limitLabel = plainLabel("Time limit");
  limitLabel->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  auto *settings = new QFormLayout;
  settings->addRow("Entry", entry_);
  settings->addRow("Device", device_);
  settings->addRow("Seed", rowOf({seed_, limitLabel, timeLimit_}));
  auto *form = new QWidget;
  form->setFixedWidth(fontMetrics().horizontalAdvance(u'0') * 37);
  auto *layout = new QVBoxLayout(form);
  layout->setContentsMargins(0, 0, 0, 6);
  layout->addLayout(rowOf({buttonFor(run_), buttonFor(stop_)}));
  layout->addLayout(settings);
  layout->addWidget(scroller, 1);
  return form;
}

void ReplayPane::setStage(std::shared_ptr<const Trace> trace, int stage) {
  if (trace != trace_)
    setEntries({});
  trace_ = std::move(trace);
  stage_ = stage;
  entriesAreCurrent_ = false;
  worker_.cancel();
  setRunning(false);
  tabs_->setReport({});
  banner_->setNotice(
      {Tone::Neutral, QString("Run (F5) compiles stage %1 to PTX and runs it").arg(stage)});
  if (isVisible())
    settle_.start();
}

void ReplayPane::showEvent(QShowEvent * /*event*/) {
  if (trace_ && !entriesAreCurrent_ && !busy())
    findStageEntries();
}

CompileRequest ReplayPane::compileRequest() const {
  return {.stage = stage_,
          .timeoutSeconds = static_cast<double>(timeLimit_->value()),
          .programFolder = programFolder_};
}

void ReplayPane::findStageEntries() {
  settle_.stop();
  worker_.submit<std::vector<Signature>>(
      [trace = trace_, request = compileRequest()](std::stop_token stop) mutable {
        request.stop = std::move(stop);
        return findEntries(*trace, request);
      },
      [this](Result<std::vector<Signature>> entries) {
        if (!entries) {
          // The form stays, so that what the user typed outlasts a stage that cannot be read.
          const ReplayReport report = reportOn({.error = entries.error()}, stage_);
          banner_->setNotice(report.notice);
          tabs_->setReport(report);
          setRunning(false);
          return;
        }
        setEntries(std::move(*entries));
        entriesAreCurrent_ = true;
        if (running_)
          startReplay();
      });
}

void ReplayPane::setEntries(std::vector<Signature> entries) {
  const std::string chosen = entries_.empty() ? "" : entries_[entry_->currentIndex()].entry;
  entries_ = std::move(entries);
  entry_->clear();
  for (const Signature &signature : entries_) {
    entry_->addItem('@' + displayText(signature.entry));
    if (signature.entry == chosen)
      entry_->setCurrentIndex(entry_->count() - 1);
  }
  arguments_->setSignature(entries_.empty() ? Signature() : entries_[entry_->currentIndex()]);
}

void ReplayPane::run() {
  setRunning(true);
  tabs_->setReport({});
  banner_->setNotice({Tone::Info, QString("Compiling and running stage %1…").arg(stage_)});
  if (entriesAreCurrent_)
    startReplay();
  else if (!worker_.busy())
    findStageEntries();
}

void ReplayPane::startReplay() {
  ReplayRequest request{.compile = compileRequest(),
                        .device = device_->currentData().toString().toStdString(),
                        .arguments = arguments_->values(),
                        .seed = static_cast<uint64_t>(seed_->value())};
  if (!entries_.empty())
    request.compile.entry = entries_[entry_->currentIndex()].entry;
  worker_.submit<ReplayReport>(
      [trace = trace_, request](std::stop_token stop) mutable {
        request.compile.stop = std::move(stop);
        return reportOn(replayStage(*trace, request), request.compile.stage);
      },
      [this](Result<ReplayReport> answer) {
        ReplayReport report =
            answer ? std::move(*answer) : reportOn({.error = answer.error()}, stage_);
        banner_->setNotice(report.notice);
        tabs_->setReport(std::move(report));
        setRunning(false);
      });
}

void ReplayPane::stop() {
  worker_.cancel();
  setRunning(false);
  banner_->setNotice({Tone::Warning, QString("Stage %1 was stopped").arg(stage_)});
}

void ReplayPane::setRunning(bool running) {
  running_ = running;
  run_->setEnabled(trace_ && !running);
  stop_->setEnabled(running);
}

} // namespace irscope::ui
