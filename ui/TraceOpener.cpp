#include "ui/TraceOpener.h"

#include "parser/OpenTrace.h"
#include "ui/common/Banner.h"
#include "ui/common/PlainText.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

#include <atomic>

namespace irscope::ui {
namespace {

/// Our own warning is listed with the stage in whose part of the log it lies.
Diagnostic asDiagnostic(const Warning &warning, const std::vector<Stage> &stages) {
  const auto next = std::ranges::upper_bound(stages, warning.line, {}, &Stage::line);
  const std::string text = warning.line == 0
                               ? warning.message
                               : fmt::format("line {}: {}", warning.line, warning.message);
  return {.severity = "irscope",
          .message = text,
          .text = text,
          .line = warning.line,
          .stage =
              warning.line == 0 ? stages.back().index : std::max<int>(next - stages.begin(), 1)};
}

} // namespace

struct TraceOpener::Progress {
  std::atomic<uint64_t> bytesRead = 0;
  std::atomic<uint64_t> bytesTotal = 0;
};

TraceOpener::TraceOpener(std::function<void(OpenedTrace)> onOpened)
    : onOpened_(std::move(onOpened)), strip_(new QWidget), label_(plainLabel()),
      bar_(new QProgressBar), error_(new Banner("openError")) {
  auto *cancel = new QPushButton("Cancel");
  cancel->setObjectName("cancelOpen");
  cancel->setShortcut(Qt::Key_Escape);
  connect(cancel, &QPushButton::clicked, this, [this] {
    worker_.cancel();
    finish();
  });
  auto *row = new QHBoxLayout(strip_);
  row->setSpacing(12);
  row->addWidget(label_);
  row->addWidget(bar_, 1);
  row->addWidget(cancel);

  auto *layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(strip_);
  layout->addWidget(error_);
  strip_->hide();

  poll_.setInterval(80);
  connect(&poll_, &QTimer::timeout, this, &TraceOpener::showProgress);
}

void TraceOpener::open(const QString &path) {
  const QString name = displayText(QFileInfo(path).fileName().toStdString(), 80);
  dismissError();
  label_->setText("Reading " + name);
  progress_ = std::make_shared<Progress>();
  poll_.start();
  worker_.submit<OpenedTrace>(
      [file = path.toStdString(), name,
       progress = progress_](std::stop_token stop) -> Result<OpenedTrace> {
        const auto onProgress = [&progress](uint64_t bytesRead, uint64_t bytesTotal) {
          progress->bytesRead = bytesRead;
          progress->bytesTotal = bytesTotal;
        };
        auto trace = TRY(openTrace(file, {.onProgress = onProgress, .stop = std::move(stop)}));
        std::vector<Diagnostic> diagnostics = TRY(trace->diagnostics());
        for (const Warning &warning : trace->warnings())
          diagnostics.push_back(asDiagnostic(warning, trace->stages()));
        return OpenedTrace{name, trace, std::move(diagnostics)};
      },
      [this, name](Result<OpenedTrace> opened) {
        finish();
        if (opened)
          onOpened_(std::move(*opened));
        else
          error_->setNotice(
              {Tone::Error, "Cannot open " + name, displayText(opened.error().message, 800)});
      });
}

void TraceOpener::dismissError() {
  error_->setNotice({});
}

void TraceOpener::showProgress() {
  constexpr int steps = 1000;
  const uint64_t total = progress_->bytesTotal;
  // A bar with no range only shows that work goes on.
  bar_->setRange(0, total == 0 ? 0 : steps);
  bar_->setValue(total == 0 ? 0 : progress_->bytesRead * steps / total);
  strip_->show();
}

void TraceOpener::finish() {
  poll_.stop();
  strip_->hide();
}

} // namespace irscope::ui
