#pragma once

#include "ui/TraceOpener.h"

#include <QMainWindow>

class QComboBox;
class QLineEdit;
class QStackedWidget;

namespace irscope::ui {

class BisectPane;
class CodeBrowser;
class ComparePane;
class EditPane;
class ExportActions;
class FailurePane;
class FlowPane;
class LineLinker;
class MessagesPane;
class NoOpsPane;
class CountsPane;
class OutlinePane;
class Pane;
class PhasesPane;
class PtxPane;
class RecordDialog;
class ReplayPane;
class SearchPane;
class SourcePane;
class StageList;
class StagePane;
class TraceMeasures;

/// Ties the panes to one trace and one selected stage. Destroying it stops all their work.
class MainWindow : public QMainWindow {
public:
  /// `programFolder` holds irscope-compile and irscope-run; empty for that of the running program.
  explicit MainWindow(const std::filesystem::path &programFolder = {});

  /// Returns at once. The trace that is open stays until this one's first stages have been read.
  /// `other` is a log to compare it with, or empty.
  void openLog(const LogFiles &files, const QString &other = {});
  void setFollowing(bool follow);

  int selectedStage() const { return navigator_->stage().index; }
  /// Whether any pane waits for an answer.
  bool busy() const;

protected:
  void closeEvent(QCloseEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;
  void dragEnterEvent(QDragEnterEvent *event) override;
  void dropEvent(QDropEvent *event) override;

private:
  void connectPanes();
  /// Puts the panes where they first stand, with only the stages in sight.
  void arrangePanes();
  void leaveWelcomePage();
  void showTrace(const SharedTrace &trace, Succession succession);
  void backOut();
  /// The one with the focus, or else the stage's.
  CodeBrowser &activeBrowser();

  // Defined in Menus.cpp.
  void addFileMenu();
  void addEditMenu();
  void addGoMenu();
  void addViewMenu();
  void addPanesMenu();
  void addReplayMenu();
  void addStageField();
  void addBaselineBox();
  /// Gives the one for the tool bar.
  QAction *addModeSwitches(QMenu *menu);
  void addTextSizeCommands(QMenu *menu);
  void copy();
  QString chooseFile(const QString &title);

  Navigator *navigator_;
  TraceMeasures *measures_;
  TraceOpener *opener_;
  StageList *stages_;
  StagePane *stage_;
  LineLinker *linker_;
  SourcePane *source_;
  FailurePane *failure_;
  MessagesPane *messages_;
  SearchPane *search_;
  NoOpsPane *noOps_;
  ComparePane *compare_;
  PhasesPane *phases_;
  OutlinePane *outline_;
  CountsPane *counts_;
  EditPane *editor_;
  ReplayPane *replay_;
  BisectPane *bisect_;
  PtxPane *ptx_;
  FlowPane *flow_;
  ExportActions *exports_;
  RecordDialog *recorder_;

  Banner *banner_;
  QStackedWidget *pages_;
  QToolBar *toolBar_;
  QToolBar *timelineBar_;
  QWidget *paneButtons_ = nullptr;
  QLineEdit *stageField_ = nullptr;
  QAction *open_ = nullptr;
  QAction *record_ = nullptr;
  QAction *follow_ = nullptr;
  /// Disabled until a trace is open.
  QList<QAction *> traceActions_;
  /// To compare with once the log that is being read is whole.
  QString pendingOther_;
  /// To show then too.
  Notice pendingNotice_;
};

} // namespace irscope::ui
