#pragma once

#include "tests/support/Paths.h"
#include "ui/MainWindow.h"
#include "ui/code/CodeView.h"
#include "ui/common/Banner.h"

#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QTest>
#include <gmock/gmock.h>

namespace irscope::ui {

/// A window of a laptop's size, driven by key and mouse events, with a tester on each model.
class WindowTest : public testing::Test {
protected:
  static constexpr int patienceMs = 120'000;

  void SetUp() override {
    window = std::make_unique<MainWindow>(test::buildPath("bin"));
    for (const char *name : {"stages", "values", "launches"}) {
      new QAbstractItemModelTester(find<QAbstractItemView>(name).model(),
                                   QAbstractItemModelTester::FailureReportingMode::Warning,
                                   window.get());
    }
    window->resize(1366, 768);
    window->show();
    window->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
  }

  template <typename Widget> Widget &find(const char *name) {
    auto *widget = dynamic_cast<Widget *>(window->findChild<QWidget *>(name));
    if (!widget)
      throw std::runtime_error(std::string("no widget named ") + name);
    return *widget;
  }

  void settle() {
    ASSERT_TRUE(QTest::qWaitFor([this] { return !window->busy(); }, patienceMs));
  }

  void open(const std::filesystem::path &log) {
    window->openLog(log.c_str());
    settle();
  }

  void openSample(const std::string &name) { open(test::sourcePath("sample_dumps/" + name)); }
  void openText(const std::string &log) { open(folder.write("passes.log", log)); }

  /// Does not wait for the window's answer.
  void tap(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
    QTest::keyClick(window->windowHandle(), key, modifiers);
  }

  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
    tap(key, modifiers);
    settle();
  }

  void clickStage(int row) {
    auto &list = find<QAbstractItemView>("stages");
    const QModelIndex index = list.model()->index(row, 0);
    list.scrollTo(index);
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualRect(index).center());
    settle();
  }

  /// Empty where the banner is out of sight.
  std::string banner(const char *name) {
    const Banner &shown = find<Banner>(name);
    return shown.isVisible() ? (shown.notice().title + '\n' + shown.notice().detail).toStdString()
                             : "";
  }

  std::string cell(const char *view, int row, int column = 0) {
    return find<QAbstractItemView>(view)
        .model()
        ->index(row, column)
        .data()
        .toString()
        .toStdString();
  }

  int rowCount(const char *view) { return find<QAbstractItemView>(view).model()->rowCount(); }

  /// All of one side of a CodeView's document.
  std::string textOf(const char *view, DiffLine DiffRow::*side = &DiffRow::after) {
    std::string text;
    for (const DiffRow &row : find<CodeView>(view).document().diff.rows)
      text += (row.*side).text + '\n';
    return text;
  }

  /// A dump as MLIR prints it.
  static std::string dump(const std::string &pass, const std::string &ir) {
    return "// -----// IR Dump After " + pass + " (pass) //----- //\n" + ir + "\n";
  }

  test::ScratchFolder folder;
  std::unique_ptr<MainWindow> window;
};

} // namespace irscope::ui
