#pragma once

#include "actions/OpenAction.h"
#include "ui/Navigator.h"
#include "ui/common/Banner.h"
#include "ui/common/Worker.h"

#include <QTimer>
#include <QWidget>

class QProgressBar;

namespace irscope::ui {

class ElidedLabel;

/// A log, and the IR that its compiler started from, where that is given.
struct LogFiles {
  QString log;
  QString input;
};

/// How a trace stands to the one that was open.
enum class Succession { AnotherLog, Grown, Rewritten };

/// Opens logs off the UI thread, and reads one again as it changes. As a widget, it is the progress
/// bar and its Cancel button, and takes no room while there is nothing to read.
class TraceOpener : public QWidget {
  Q_OBJECT

public:
  /// `programFolder` is as in CompileRequest.
  explicit TraceOpener(std::filesystem::path programFolder);

  /// Cancels the opening of any other file. The trace that is open stays until there is a new one.
  void open(const LogFiles &files);
  /// Reads the open log again, and keeps the user's place.
  void reload();
  /// Keeps the stages read so far.
  void cancel();
  /// Whether a reading that the user asked for is under way.
  bool cancellable() const { return poll_.isActive(); }
  void setFollowing(bool follow);
  bool following() const { return following_; }

  /// Those of the trace that is open.
  const LogFiles &files() const { return opened_; }
  /// False while the trace holds only the start of its log.
  bool complete() const { return complete_; }
  bool busy() const { return worker_.busy(); }

  OpenRequest requestFor(const LogFiles &files) const;

Q_SIGNALS:
  void opened(const irscope::ui::SharedTrace &trace, irscope::ui::Succession succession);
  void noticeGiven(const irscope::ui::Notice &notice);

private:
  struct Progress;

  /// Enough of a file to tell whether it has changed since, and whether it has only grown.
  struct Version {
    qint64 size = 0;
    qint64 timeMs = 0;
    QByteArray tail;

    bool operator==(const Version &) const = default;
  };

  static Version versionOf(const QString &path);
  void read(const LogFiles &files, bool quietly);
  void readAgain(bool quietly);
  /// Reads ever longer starts of the log, beside the reading of all of it.
  void previewMore(const OpenRequest &request, uint64_t bytes);
  void take(const SharedTrace &trace, bool complete);
  void showProgress();
  void finish();
  void readIfChanged();

  std::filesystem::path programFolder_;
  LogFiles opened_;
  LogFiles reading_;
  /// That of the next trace to come.
  Succession next_ = Succession::AnotherLog;
  bool complete_ = true;
  bool following_ = false;
  /// That of the log when it was last read.
  Version version_;

  std::shared_ptr<Progress> progress_;
  ElidedLabel *label_;
  QProgressBar *bar_;
  QTimer poll_;
  QTimer watch_;
  Worker worker_;
  Worker previewer_;
};

/// What the window calls a log.
QString nameOfFile(const QString &path);

} // namespace irscope::ui
