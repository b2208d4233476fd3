#pragma once

#include "tests/support/Paths.h"
#include "ui/MainWindow.h"
#include "ui/code/CodeView.h"

#include <QAbstractItemView>
#include <QTest>
#include <gmock/gmock.h>

namespace irscope::ui {

/// A window of a laptop's size, driven by key and mouse events, with a tester on each model.
class WindowTest : public testing::Test {
protected:
  static constexpr int patienceMs = 120'000;

  void SetUp() override;
  void makeWindow(const std::filesystem::path &programFolder = test::buildPath("bin"));

  template <typename Widget = QWidget> Widget &find(const char *name) {
    auto *widget = dynamic_cast<Widget *>(window->findChild<QWidget *>(name));
    if (!widget)
      throw std::runtime_error(std::string("no widget named ") + name);
    return *widget;
  }
  CodeView &code() { return find<CodeView>("stageCode"); }

  static bool eventually(const std::function<bool()> &holds);
  void settle();
  void open(const std::filesystem::path &log);
  void openSample(const std::string &name);
  void openText(const std::string &log);

  /// Does not wait for the window's answer.
  void tap(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  /// Into whatever has the focus.
  void type(std::string_view text);
  /// Replaces the text of a field.
  void type(const char *field, std::string_view text);
  void goTo(int stage);
  /// At the middle, where no position is given.
  void click(QWidget &widget, QPoint position = {});
  void clickRow(const char *view, int row);
  /// The first `part` of the first line with `line` in it, on the right side of the stage's code.
  QPoint positionOf(std::string_view line, std::string_view part = {});
  /// Answers the file dialog that `act` opens.
  void chooseFile(const std::filesystem::path &path, const std::function<void()> &act);

  /// Empty where it is out of sight.
  std::string banner(const char *name);
  std::string label(const char *name);
  std::string cell(const char *view, int row, int column = 0);
  std::vector<std::string> column(const char *view, int column = 0);
  int rowCount(const char *view);
  /// All of one side of a CodeView's document.
  std::string textOf(const char *view, Side side = Side::After);
  /// The right side of the stage's code as far as it is in sight, without its line breaks.
  std::string onScreen();
  /// The same of the note in it.
  std::string noteOnScreen();
  /// The line that is picked in the stage's code; empty for none.
  std::string pickedLine();

  /// A dump as MLIR prints it.
  static std::string dump(const std::string &pass, const std::string &ir);
  static std::string dumpBefore(const std::string &pass, const std::string &ir);
  /// A function of `count` lines, in which those in `edited` differ.
  static std::string function(int count, const std::set<int> &edited = {},
                              const std::string &name = "f");
  /// Stages 3 and 5 change the IR, 2 and 4 do not, and nothing precedes 1.
  static std::string fiveStages();

  test::ScratchFolder folder;
  std::unique_ptr<MainWindow> window;
};

} // namespace irscope::ui
