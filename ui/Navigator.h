#pragma once

#include "actions/LoadedLog.h"
#include "ui/LineLink.h"

#include <QObject>

#include <map>

namespace irscope::ui {

using SharedTrace = std::shared_ptr<const Trace>;

/// What the selected stage is compared with.
enum class Against { Previous, Pinned, OtherTrace };

/// A second trace, and its stages by those of the open trace that run the same pass.
struct OtherTrace {
  SharedTrace trace;
  QString name;
  std::map<int, int> counterparts;
  /// Its symbols by those of the open trace, where they differ.
  std::map<std::string, std::string> symbols;
};

/// A stage of any trace.
struct Baseline {
  SharedTrace trace;
  int stage = 0;
  /// The file's name, for another trace.
  QString name;
  /// What it calls the unit of the selected stage, where that is something else.
  std::optional<std::string> symbol;
};

/// Where the user is: the trace, the stage, what it is compared with, and the way back.
class Navigator : public QObject {
  Q_OBJECT

public:
  using QObject::QObject;

  /// Starts afresh, at `stage`.
  void open(SharedTrace trace, int stage);
  /// Takes a later reading of the same log, and stays where it is.
  void grow(SharedTrace trace);
  /// The same for a log that was written anew, in which any stage may differ.
  void replace(SharedTrace trace);
  /// Null until a log is open.
  const SharedTrace &trace() const { return log_.sharedTrace(); }
  const LoadedLog &log() const { return log_; }

  const Stage &stage() const { return stage_; }
  /// Does nothing for a stage that the trace lacks.
  void jump(int stage);
  /// Jumps to a line of a stage, which stays marked until the user leaves the stage or presses Esc.
  void showLine(const LineLink &link);
  /// As jump, but going back undoes a whole series of steps.
  void step(int stage);
  /// Whether the user has gone anywhere since open().
  bool hasMoved() const { return visited_.size() > 1; }
  bool canRetrace(int direction) const { return position_ + direction < visited_.size(); }
  /// Back for -1, forward for 1.
  void retrace(int direction);

  Against against() const { return against_; }
  void setAgainst(Against against);
  std::optional<int> pinned() const { return pinned_; }
  /// Pins the selected stage and compares with it, or unpins it where it is pinned.
  void togglePin();
  const OtherTrace &other() const { return other_; }
  void setOther(OtherTrace other);
  /// None where that is the stage's own input.
  std::optional<Baseline> baseline() const;

Q_SIGNALS:
  /// stageChanged() follows where the log is new.
  void traceChanged(bool sameLog);
  /// What was found out about the stages no longer holds. traceChanged() follows.
  void stagesReplaced();
  void stageChanged();
  void baselineChanged();
  void lineWanted(const irscope::ui::LineLink &link);

private:
  void visit(int stage, bool isStep);
  void arrive();
  void take(SharedTrace trace);

  LoadedLog log_;
  Stage stage_;
  std::vector<int> visited_;
  size_t position_ = 0;
  bool lastWasStep_ = false;
  Against against_ = Against::Previous;
  std::optional<int> pinned_;
  OtherTrace other_;
};

} // namespace irscope::ui
