#include "ui/TraceOpener.h"

#include "actions/text/Words.h"
#include "ui/common/PlainText.h"
#include "ui/common/Widgets.h"

#include <QDateTime>
#include <QDir>
#include <QFileInfo>
#include <QProgressBar>
#include <QToolButton>

#include <atomic>

namespace irscope::ui {
namespace {

/// The last bytes before `end`. Empty for a folder, and for a pipe, which would lose them.
QByteArray bytesBefore(const QString &path, qint64 end) {
  const qint64 begin = std::max<qint64>(0, end - 4096);
  QFile file(path);
  return QFileInfo(path).isFile() && file.open(QFile::ReadOnly) && file.seek(begin)
             ? file.read(end - begin)
             : QByteArray();
}

/// The first call for a trace's stages builds the list, so it is not left to the UI thread.
SharedTrace listed(SharedTrace trace) {
  trace->stages();
  return trace;
}

/// Each preview starts anew, so together they cost a third more than the last.
constexpr uint64_t firstPreviewBytes = 4 << 20;
constexpr uint64_t lastPreviewBytes = 1 << 30;
constexpr uint64_t previewGrowth = 4;

SharedTrace startOf(const OpenRequest &request, uint64_t bytes, const std::stop_token &stop) {
  const SharedTrace start = previewLog(request, bytes, stop);
  return start ? listed(start) : nullptr;
}

} // namespace

struct TraceOpener::Progress {
  std::atomic<uint64_t> bytesRead = 0;
  std::atomic<uint64_t> bytesTotal = 0;
  const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

QString nameOfFile(const QString &path) {
  return displayText(QFileInfo(QDir::cleanPath(path)).fileName().toStdString(), 80);
}

TraceOpener::TraceOpener(std::filesystem::path programFolder)
    : programFolder_(std::move(programFolder)), label_(new ElidedLabel), bar_(new QProgressBar) {
  bar_->setTextVisible(false);
  bar_->setFixedSize(140, 7);
  fill(this,
       {rowOf({label_, bar_, textButton("cancelOpen", "Cancel", [this] { cancel(); })}, {}, 10)});
  hide();
  poll_.setInterval(80);
  connect(&poll_, &QTimer::timeout, this, &TraceOpener::showProgress);
  watch_.setInterval(500);
  connect(&watch_, &QTimer::timeout, this, &TraceOpener::readIfChanged);
}

TraceOpener::Version TraceOpener::versionOf(const QString &path) {
  const QFileInfo file(path);
  return {file.size(), file.lastModified().toMSecsSinceEpoch(), bytesBefore(path, file.size())};
}

OpenRequest TraceOpener::requestFor(const LogFiles &files) const {
  return {files.log.toStdString(), files.input.toStdString(), programFolder_};
}

void TraceOpener::open(const LogFiles &files) {
  next_ = Succession::AnotherLog;
  read(files, false);
}

void TraceOpener::reload() {
  readAgain(false);
}

void TraceOpener::setFollowing(bool follow) {
  following_ = follow;
  if (follow)
    watch_.start();
  else
    watch_.stop();
}

void TraceOpener::readIfChanged() {
  if (!busy() && !opened_.log.isEmpty() && versionOf(opened_.log) != version_)
    readAgain(true);
}

void TraceOpener::readAgain(bool quietly) {
  const Version now = versionOf(opened_.log);
  const bool grown =
      now.size > version_.size && bytesBefore(opened_.log, version_.size) == version_.tail;
  // A reading that failed or was cancelled leaves its finding for this one.
  if (next_ != Succession::Grown || !(grown || now == version_))
    next_ = Succession::Rewritten;
  read(opened_, quietly);
}

void TraceOpener::read(const LogFiles &files, bool quietly) {
  previewer_.cancel();
  reading_ = files;
  version_ = versionOf(files.log);
  progress_ = std::make_shared<Progress>();
  if (!quietly) {
    Q_EMIT noticeGiven({});
    label_->setText("Reading " + nameOfFile(files.log));
    poll_.start();
  }
  worker_.submit<SharedTrace>(
      [this, request = requestFor(files), sameLog = next_ != Succession::AnotherLog,
       progress = progress_](const std::stop_token &stop) -> Result<SharedTrace> {
        if (const SharedTrace start = sameLog ? nullptr : startOf(request, firstPreviewBytes, stop))
          worker_.tell([this, start, request] {
            previewMore(request, previewGrowth * firstPreviewBytes);
            take(start, false);
          });
        OpenRequest whole = request;
        whole.onProgress = [&progress](uint64_t bytesRead, uint64_t bytesTotal) {
          progress->bytesRead = bytesRead;
          progress->bytesTotal = bytesTotal;
        };
        return listed(TRY(openLog(whole, stop)).value.sharedTrace());
      },
      [this](const Result<SharedTrace> &trace) {
        finish();
        if (trace)
          return take(*trace, true);
        // Following goes on with the log that stays open.
        if (next_ == Succession::AnotherLog)
          version_ = versionOf(opened_.log);
        Q_EMIT noticeGiven(failureNotice("Cannot open " + nameOfFile(reading_.log), trace.error()));
      });
}

void TraceOpener::previewMore(const OpenRequest &request, uint64_t bytes) {
  previewer_.submit<SharedTrace>(
      [request, bytes](const std::stop_token &stop) { return startOf(request, bytes, stop); },
      [this, request, bytes](const Result<SharedTrace> &start) {
        if (!start || !*start)
          return;
        take(*start, false);
        if (bytes < lastPreviewBytes)
          previewMore(request, previewGrowth * bytes);
      });
}

void TraceOpener::take(const SharedTrace &trace, bool complete) {
  opened_ = reading_;
  complete_ = complete;
  Q_EMIT opened(trace, std::exchange(next_, Succession::Grown));
}

void TraceOpener::cancel() {
  worker_.cancel();
  finish();
  if (!complete_)
    Q_EMIT noticeGiven({Tone::Warning, "Only the start of " + nameOfFile(opened_.log) + " was read",
                        "File → Reload (Ctrl+R) reads all of it."});
}

void TraceOpener::showProgress() {
  constexpr int steps = 1000;
  const uint64_t total = progress_->bytesTotal;
  // A bar with no range only shows that work goes on.
  bar_->setRange(0, total == 0 ? 0 : steps);
  bar_->setValue(total == 0 ? 0 : std::min<uint64_t>(progress_->bytesRead, total) * steps / total);
  if (const uint64_t read = progress_->bytesRead; read != 0 && read <= total)
    label_->setText("Reading " + nameOfFile(reading_.log) +
                    displayText(describeTimeLeft(progress_->start, read, total)));
  show();
}

void TraceOpener::finish() {
  previewer_.cancel();
  poll_.stop();
  hide();
}

} // namespace irscope::ui
