#pragma once

#include "replay/driver/Replay.h"
#include "ui/common/Worker.h"

#include <QTimer>
#include <QWidget>

class QAction;
class QComboBox;
class QSpinBox;

namespace irscope::ui {

class ArgumentForm;
class Banner;
class ReplayTabs;

/// Compiles and runs the selected stage. It starts no process while it is out of sight.
class ReplayPane : public QWidget {
public:
  /// `programFolder` is as in CompileRequest.
  explicit ReplayPane(std::filesystem::path programFolder);

  /// Stops a running replay and clears the last one, so that nothing shown belongs to another
  /// stage.
  void setStage(std::shared_ptr<const Trace> trace, int stage);

  QAction *runAction() const { return run_; }
  QAction *stopAction() const { return stop_; }
  bool busy() const { return worker_.busy() || settle_.isActive(); }

protected:
  void showEvent(QShowEvent *event) override;

private:
  QWidget *makeForm();
  CompileRequest compileRequest() const;
  /// Fills in the form for this stage, then runs it if a run is wanted by then.
  void findStageEntries();
  void setEntries(std::vector<Signature> entries);
  void run();
  void startReplay();
  void stop();
  void setRunning(bool running);

  std::filesystem::path programFolder_;
  std::shared_ptr<const Trace> trace_;
  int stage_ = 0;
  std::vector<Signature> entries_;
  bool entriesAreCurrent_ = false;
  bool running_ = false;

  QAction *run_;
  QAction *stop_;
  QComboBox *entry_;
  QComboBox *device_;
  QSpinBox *seed_;
  QSpinBox *timeLimit_;
  ArgumentForm *arguments_;
  Banner *banner_;
  ReplayTabs *tabs_;
  /// Lets the selection come to rest before a process is started for it.
  QTimer settle_;
  Worker worker_;
};

} // namespace irscope::ui
