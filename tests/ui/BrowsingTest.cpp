#include "tests/ui/WindowTest.h"

#include <QClipboard>
#include <QLabel>
#include <QMimeData>
#include <QScrollBar>

#include <sys/stat.h>

#include <fstream>

namespace irscope::ui {
namespace {

using testing::HasSubstr;
using testing::Not;

class Browsing : public WindowTest {
protected:
  CodeView &code() { return find<CodeView>("stageCode"); }

  /// A function of `count` lines, in which those in `edited` differ.
  static std::string function(int count, const std::set<int> &edited = {}) {
    std::string ir = "func.func @f() {\n";
    for (int line = 0; line < count; ++line)
      ir += fmt::format("  test.op {} {}\n", line, edited.contains(line) ? "new" : "old");
    return ir + "  return\n}\n";
  }

  /// Stages 3 and 5 change the IR, 2 and 4 do not, and nothing precedes 1.
  void openFiveStages() {
    openText(dump("A", function(9)) + dump("B", function(9)) + dump("C", function(9, {1})) +
             dump("D", function(9, {1})) + dump("E", function(9, {1, 7})));
  }

  /// The right side of the screen, without its line breaks.
  std::string onScreen() {
    std::string text;
    for (const ScreenLine &line : code().linesOnScreen()) {
      const ByteRange bytes = line.after.bytes;
      text += code().document().diff.rows[line.row].after.text.substr(bytes.begin,
                                                                      bytes.end - bytes.begin);
    }
    return text;
  }
};

TEST_F(Browsing, ASampleOpensOnItsFirstChange) {
  openSample("matmul.log");
  EXPECT_EQ(window->windowTitle().toStdString(), "matmul.log — irscope");
  EXPECT_EQ(cell("stages", window->selectedStage() - 1), "OneShotBufferizePass");
  EXPECT_THAT(textOf("stageCode", &DiffRow::before), HasSubstr("tensor.empty"));
  EXPECT_THAT(textOf("stageCode"), HasSubstr("memref.alloc"));
}

TEST_F(Browsing, KeysStepThroughStagesAndChanges) {
  openFiveStages();
  EXPECT_EQ(window->selectedStage(), 3);
  EXPECT_EQ(banner("stageBanner"), "");
  press(Qt::Key_J);
  EXPECT_EQ(window->selectedStage(), 4);
  EXPECT_THAT(banner("stageBanner"), HasSubstr("No change"));
  EXPECT_FALSE(code().document().twoSided);
  EXPECT_THAT(textOf("stageCode"), HasSubstr("test.op 1 new"));
  press(Qt::Key_Down);
  press(Qt::Key_J);
  EXPECT_EQ(window->selectedStage(), 5);
  press(Qt::Key_K, Qt::ShiftModifier);
  EXPECT_EQ(window->selectedStage(), 3);
  press(Qt::Key_K);
  press(Qt::Key_K);
  EXPECT_THAT(banner("stageBanner"), HasSubstr("cannot tell"));
  EXPECT_THAT(textOf("stageCode"), HasSubstr("test.op 1 old"));
}

TEST_F(Browsing, HiddenNoOpsAreSteppedOver) {
  openFiveStages();
  clickStage(3);
  press(Qt::Key_H);
  EXPECT_EQ(rowCount("stages"), 3);
  EXPECT_EQ(window->selectedStage(), 5);
  press(Qt::Key_K);
  EXPECT_EQ(window->selectedStage(), 3);
  press(Qt::Key_H);
  EXPECT_EQ(rowCount("stages"), 5);
  EXPECT_EQ(window->selectedStage(), 3);
}

TEST_F(Browsing, QuickStepsEndOnTheLastSelection) {
  openFiveStages();
  for (const Qt::Key key : {Qt::Key_K, Qt::Key_K, Qt::Key_J, Qt::Key_J, Qt::Key_J, Qt::Key_J})
    tap(key);
  settle();
  ASSERT_EQ(code().document().hunks.size(), 1);
  const DiffRow &row = code().document().diff.rows[code().document().hunks[0].begin];
  EXPECT_EQ(row.after.text, "  test.op 7 new");
}

TEST_F(Browsing, HunksAreSteppedThroughAndFoldsOpen) {
  openText(dump("A", function(3000)) + dump("B", function(3000, {500, 1500, 2500})));
  EXPECT_THAT(onScreen(), testing::AllOf(HasSubstr("500 new"), HasSubstr("2500 new")));
  EXPECT_THAT(onScreen(), Not(HasSubstr("test.op 0 old")));
  QTest::mouseClick(code().viewport(), Qt::LeftButton, {}, {200, 4});
  EXPECT_THAT(onScreen(), HasSubstr("test.op 0 old"));

  press(Qt::Key_F);
  EXPECT_THAT(onScreen(), testing::AllOf(HasSubstr("op 500 new"), Not(HasSubstr("1500 new"))));
  press(Qt::Key_N);
  EXPECT_THAT(onScreen(), HasSubstr("1500 new"));
  code().verticalScrollBar()->setValue(2900);
  press(Qt::Key_P);
  EXPECT_THAT(onScreen(), HasSubstr("2500 new"));
}

TEST_F(Browsing, AChangeFarAlongALineIsInSight) {
  std::string filler;
  for (int number = 0; number < 20'000; ++number)
    filler += std::to_string(number) + ", ";
  const auto ir = [&](const char *word) {
    return "func.func @f() {\n  test.op [" + filler + word + ", " + filler + "0]\n}\n";
  };
  openText(dump("A", ir("hay")) + dump("B", ir("needle")));
  EXPECT_THAT(onScreen(), HasSubstr("needle"));

  press(Qt::Key_W);
  const QScrollBar &bar = *code().horizontalScrollBar();
  EXPECT_THAT(code().document().diff.rows[1].after.text.substr(bar.value(), bar.pageStep()),
              HasSubstr("needle"));
}

TEST_F(Browsing, TheWholeModuleAndThePlainTextAreAKeyAway) {
  openSample("matmul.log");
  while (cell("stages", window->selectedStage() - 1) != "ConvertGpuOpsToNVVMOps")
    press(Qt::Key_J);
  EXPECT_THAT(textOf("stageCode"), Not(HasSubstr("gpu.launch_func")));
  press(Qt::Key_M);
  EXPECT_THAT(textOf("stageCode"), HasSubstr("gpu.launch_func"));

  openText(dump("A", "func.func @f() {\n  %0 = t.a\n  t.use %0\n}\n") +
           dump("B", "func.func @f() {\n  %0 = t.new\n  %1 = t.a\n  t.use %1\n}\n"));
  EXPECT_EQ(code().document().diff.linesRemoved, 0);
  press(Qt::Key_T);
  EXPECT_EQ(code().document().diff.linesRemoved, 2);
}

TEST_F(Browsing, OneSideIsCopied) {
  openText(dump("A", function(1)) + dump("B", function(1, {0})));
  QTest::mouseClick(window->windowHandle(), Qt::LeftButton, {},
                    code().mapTo(window.get(), QPoint(100, 4)));
  press(Qt::Key_A, Qt::ControlModifier);
  press(Qt::Key_C, Qt::ControlModifier);
  EXPECT_THAT(QGuiApplication::clipboard()->text().toStdString(), HasSubstr(function(1)));
}

TEST_F(Browsing, AFailedCompileOpensOnItsFailureAndDiagnostics) {
  openText(dump("A", function(2)) + dump("B", function(2, {0})) +
           "in.mlir:2:3: error: <img src=x> is illegal\n" + dump("C Failed", function(2, {0})));
  EXPECT_EQ(window->selectedStage(), 3);
  EXPECT_THAT(banner("stageBanner"), HasSubstr("failed"));
  EXPECT_EQ(cell("diagnostics", 0), "<img src=x> is illegal");
  EXPECT_TRUE(QTest::qWaitFor([&] { return textOf("diagnosticText").starts_with("in.mlir:2:3"); }));
  press(Qt::Key_H);
  EXPECT_EQ(window->selectedStage(), 3);
  press(Qt::Key_K);
  EXPECT_FALSE(find<QWidget>("diagnostics").isVisible());
}

TEST_F(Browsing, ABadFileIsNamedAndTheOpenTraceStays) {
  open(folder / "<b>missing.log");
  EXPECT_THAT(banner("openError"), HasSubstr("<b>missing.log"));
  EXPECT_THAT(banner("openError"), HasSubstr("No such file"));
  for (const QLabel *label : find<Banner>("openError").findChildren<QLabel *>())
    EXPECT_EQ(label->textFormat(), Qt::PlainText);

  openFiveStages();
  EXPECT_EQ(banner("openError"), "");
  open(folder.write("notes.txt", "Nothing that a compiler printed.\n"));
  EXPECT_THAT(banner("openError"), HasSubstr("notes.txt"));
  EXPECT_EQ(rowCount("stages"), 5);
  EXPECT_EQ(window->windowTitle().toStdString(), "passes.log — irscope");
}

TEST_F(Browsing, ADroppedFileOpens) {
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(test::sourcePath("sample_dumps/softmax.log").c_str())});
  QDragEnterEvent enter({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QDropEvent drop({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QCoreApplication::sendEvent(window->windowHandle(), &enter);
  QCoreApplication::sendEvent(window->windowHandle(), &drop);
  settle();
  EXPECT_EQ(window->windowTitle().toStdString(), "softmax.log — irscope");
}

TEST_F(Browsing, CancelDropsALogThatIsStillBeingRead) {
  const std::filesystem::path path = folder / "pipe.log";
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  window->openLog(path.c_str());
  {
    std::ofstream writer(path);
    writer << dump("A", function(2)) << std::flush;
    auto &cancel = find<QWidget>("cancelOpen");
    ASSERT_TRUE(QTest::qWaitFor([&] { return cancel.isVisible(); }, patienceMs));
    QTest::mouseClick(&cancel, Qt::LeftButton);
    EXPECT_FALSE(cancel.isVisible());
    EXPECT_FALSE(window->busy());
  }
  // The next file is opened only after the cancelled one has ended.
  open(folder / "missing.log");
  EXPECT_EQ(rowCount("stages"), 0);
}

TEST_F(Browsing, ARealFailedCompile) {
  const auto log = test::realLog("iree-cuda-failed-dispatch.log");
  if (!log)
    GTEST_SKIP() << test::noRealLogs;
  open(*log);
  EXPECT_EQ(rowCount("stages"), 150);
  EXPECT_EQ(window->selectedStage(), 148);
  EXPECT_THAT(cell("diagnostics", 0), HasSubstr("linalg.generic"));
  for (const int change : {146, 145, 143, 130, 88, 84, 45, 41, 35, 32, 18, 16, 15, 15}) {
    press(Qt::Key_K, Qt::ShiftModifier);
    EXPECT_EQ(window->selectedStage(), change);
    EXPECT_FALSE(code().document().hunks.empty());
  }
}

} // namespace
} // namespace irscope::ui
