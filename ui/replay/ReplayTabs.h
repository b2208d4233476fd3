#pragma once

#include "ui/replay/ReplayReport.h"

#include <QTabWidget>

class QComboBox;
class QLabel;
class QListWidget;
class QTableView;

namespace irscope::ui {

class ArrayModel;
class CodeView;
class LaunchModel;

/// A replay's outputs, PTX, launches, warnings and printed text. Empty tabs are disabled.
class ReplayTabs : public QTabWidget {
public:
  enum Tab { Outputs, Ptx, Launches, Warnings, Printed };

  ReplayTabs();

  /// Stays on the tab that the user last chose, where the report has something for it.
  void setReport(ReplayReport report);

private:
  QWidget *makeOutputsTab();
  QWidget *makePtxTab();
  void showOutput(int output);

  ReplayReport report_;
  int chosenTab_ = Outputs;
  QListWidget *outputs_;
  QTableView *valueTable_;
  QLabel *truncation_;
  ArrayModel *values_;
  QComboBox *listings_;
  CodeView *ptx_;
  QTableView *launchTable_;
  LaunchModel *launches_;
  CodeView *messages_;
  CodeView *printed_;
};

} // namespace irscope::ui
