#pragma once

#include "actions/replay/BisectAction.h"
#include "ui/LineLink.h"
#include "ui/common/Pane.h"
#include "ui/replay/ReplayReport.h"

#include <QTimer>

namespace irscope::ui {

class EditPane;
class Navigator;
class ReplayForm;
class ReplayTabs;

/// Compiles and runs the selected stage. Selecting another stops the replay and clears its results,
/// so that nothing shown belongs to another stage.
class ReplayPane : public Pane {
  Q_OBJECT

public:
  /// `programFolder` is as in CompileRequest.
  ReplayPane(const Navigator &navigator, const EditPane &editor,
             std::filesystem::path programFolder);

  const ReplayForm &form() const { return *form_; }
  /// Of the last run of the selected stage.
  const ReplayReport &report() const { return report_; }
  bool running() const { return running_; }
  bool busy() const override;

  /// Runs the stage, or its edit where there is one.
  void run();
  /// Runs an entry at this stage on the culprit's input, which it puts in the form. Where the
  /// results differ from an earlier stage's, compares the two.
  void runCulprit(const Culprit &culprit, const std::string &entry);
  void stop();

Q_SIGNALS:
  void lineChosen(const irscope::ui::LineLink &link);
  void runningChanged();
  void replayed(bool edited);
  /// The code has run on these inputs, on the device that the request names.
  void ranOn(const irscope::ReplayRequest &request);

protected:
  void refresh() override;

private:
  /// What the outputs are held against.
  struct Reference {
    ReferenceRun run;
    QString name;
  };

  void leaveStage();
  void begin(std::optional<Reference> reference);
  /// Fills in the form for this stage, then runs it if a run is wanted by then.
  void findStageEntries();
  void startReplay();
  void showReport(ReplayReport report);
  /// Marks the operation of the fault, or for 1 the other one.
  void markFault(int row);
  void showError(const Error &error);
  void setRunning(bool running);
  QString subject() const;

  const Navigator &navigator_;
  const EditPane &editor_;
  bool entriesAreCurrent_ = false;
  bool running_ = false;
  /// Of the run that is wanted or under way.
  std::optional<std::string> edit_;
  std::optional<Reference> reference_;
  std::string wantedEntry_;
  /// Waits for the form to show that entry.
  std::optional<Culprit> culprit_;
  ReplayReport report_;

  ReplayForm *form_;
  QComboBox *against_;
  Banner *banner_;
  ReplayTabs *tabs_;
  /// Lets the selection come to rest before a process is started for it.
  QTimer settle_;
};

} // namespace irscope::ui
