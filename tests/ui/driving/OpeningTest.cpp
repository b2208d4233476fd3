#include "tests/ui/driving/WindowTest.h"

#include <QLabel>
#include <QLineEdit>
#include <QMimeData>

#include <sys/stat.h>

#include <fstream>

namespace irscope::ui {
namespace {

using namespace testing;

using Opening = WindowTest;

TEST_F(Opening, ASampleIsOfferedAndOpensOnItsFirstChange) {
  const std::vector<std::string> samples = column("samples");
  clickRow("samples", std::ranges::find(samples, "matmul.log") - samples.begin());
  EXPECT_EQ(window->windowTitle(), "matmul.log — irscope");
  EXPECT_THAT(textOf("stageCode", Side::Before), HasSubstr("tensor.empty"));
  EXPECT_THAT(textOf("stageCode"), HasSubstr("memref.alloc"));
}

TEST_F(Opening, TheLayoutAndTheRecentLogsAreRemembered) {
  chooseFile(folder.write("chosen.log", fiveStages()),
             [&] { tap(Qt::Key_O, Qt::ControlModifier); });
  press(Qt::Key_4, Qt::AltModifier);
  press(Qt::Key_U);
  window->close();

  makeWindow();
  EXPECT_THAT(column("recent"), ElementsAre("chosen.log"));
  clickRow("recent", 0);
  EXPECT_TRUE(find("noOps").isVisible());
  EXPECT_EQ(rowCount("noOps"), 5);
  EXPECT_EQ(code().linesOnScreen().front().kind, ScreenLine::Kind::After);
}

TEST_F(Opening, ABadFileIsNamedAndTheOpenTraceStays) {
  open(folder / "<b>missing.log");
  EXPECT_THAT(banner("notice"), HasSubstr("<b>missing.log"));
  EXPECT_THAT(banner("notice"), HasSubstr("No such file"));
  for (const QLabel *label : find<Banner>("notice").findChildren<QLabel *>())
    EXPECT_EQ(label->textFormat(), Qt::PlainText);

  openText(fiveStages());
  EXPECT_EQ(banner("notice"), "");
  open(folder.write("notes.txt", "Nothing that a compiler printed.\n"));
  EXPECT_THAT(banner("notice"), HasSubstr("notes.txt"));
  EXPECT_THAT(column("stages"), Contains("E"));
  EXPECT_EQ(window->windowTitle().toStdString(), "passes.log — irscope");
}

TEST_F(Opening, ADroppedFileOpens) {
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(test::sourcePath("sample_dumps/softmax.log").c_str())});
  QDragEnterEvent enter({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QDropEvent drop({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QCoreApplication::sendEvent(window->windowHandle(), &enter);
  QCoreApplication::sendEvent(window->windowHandle(), &drop);
  settle();
  EXPECT_EQ(window->windowTitle().toStdString(), "softmax.log — irscope");
}

TEST_F(Opening, CancelEndsAnIngest) {
  const std::filesystem::path path = folder / "pipe.log";
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  window->openLog({path.c_str()});
  {
    std::ofstream writer(path);
    writer << dump("A", function(2)) << std::flush;
    ASSERT_TRUE(eventually([&] { return find("cancelOpen").isVisible(); }));
    click(find("cancelOpen"));
    EXPECT_FALSE(find("cancelOpen").isVisible());
  }
  // The next file is opened only after the cancelled one has ended.
  open(folder / "missing.log");
  EXPECT_EQ(rowCount("stages"), 0);
}

TEST_F(Opening, TheFirstStagesShowBeforeTheRestIsRead) {
  std::string log;
  for (int pass = 0; log.size() < size_t{20} << 20; ++pass)
    log += dump(pass == 0 ? "First" : "A", function(5000, {pass}));
  QStringList titles;
  QObject::connect(window.get(), &QWidget::windowTitleChanged, window.get(),
                   [&](const QString &title) { titles << title; });
  openText(log + dump("Last", function(5000)));
  EXPECT_EQ(titles, (QStringList{"passes.log (its start) — irscope", "passes.log — irscope"}));
  EXPECT_EQ(column("stages").back(), "Last");
  EXPECT_EQ(window->selectedStage(), 2);
}

TEST_F(Opening, CancelKeepsTheStagesReadSoFarAndReloadReadsTheRest) {
  std::string log;
  for (int pass = 0; log.size() < size_t{6} << 20; ++pass)
    log += dump("A", function(5000, {pass}));
  // As the first stages come, and so before the rest can, however quickly that is read.
  QObject::connect(
      window.get(), &QWidget::windowTitleChanged, window.get(),
      [this] { QTest::keyClick(window.get(), Qt::Key_Escape); }, Qt::SingleShotConnection);
  openText(log + dump("Last", function(5000)));
  EXPECT_THAT(banner("notice"), HasSubstr("Only the start of passes.log was read"));
  EXPECT_THAT(column("stages"), testing::AllOf(Contains("A"), Not(Contains("Last"))));
  press(Qt::Key_R, Qt::ControlModifier);
  EXPECT_EQ(column("stages").back(), "Last");
  EXPECT_EQ(banner("notice"), "");
}

TEST_F(Opening, AGrowingLogIsFollowed) {
  openText(fiveStages());
  press(Qt::Key_L, Qt::ControlModifier);
  const auto grow = [&](const char *pass) {
    std::ofstream(folder / "passes.log", std::ios::app) << dump(pass, function(9, {pass[0] - 'F'}));
    ASSERT_TRUE(eventually([&] { return column("stages").back() == pass; }));
  };
  grow("F");
  EXPECT_EQ(window->selectedStage(), 3);
  goTo(6);
  grow("G");
  EXPECT_EQ(window->selectedStage(), 7);
}

TEST_F(Opening, ReloadShowsALogThatWasWrittenAnewAndKeepsThePlace) {
  const auto compile = [](int edited, const std::string &last) {
    return dump("A", function(9)) + dump("B", function(9, {edited})) + dump("C", last);
  };
  openText(compile(1, function(9, {1, 2})));
  EXPECT_EQ(cell("stages", 3, 1), "+1 −1");
  press(Qt::Key_P, Qt::ControlModifier);
  type("@f");
  press(Qt::Key_Return);

  folder.write("passes.log", compile(4, function(9, {4})));
  press(Qt::Key_R, Qt::ControlModifier);
  EXPECT_EQ(window->selectedStage(), 2);
  EXPECT_THAT(textOf("stageCode"), HasSubstr("op 4 new"));
  EXPECT_EQ(cell("stages", 3, 1), "no-op");

  folder.write("passes.log", dump("Only", function(2)));
  press(Qt::Key_R, Qt::ControlModifier);
  EXPECT_THAT(column("stages"), ElementsAre("Only"));
  EXPECT_EQ(window->selectedStage(), 1);
  EXPECT_EQ(find<QLineEdit>("stageFilter").text(), "@f");
}

TEST_F(Opening, AFileOfIrIsShownWithNoTalkOfAPass) {
  open(folder.write("bare.mlir", function(2)));
  EXPECT_THAT(column("stages"), ElementsAre("Input"));
  EXPECT_EQ(banner("stageBanner"), "");
  EXPECT_THAT(textOf("stageCode"), HasSubstr("test.op 1 old"));
}

TEST_F(Opening, TheInputIsStageZero) {
  window->openLog({test::sourcePath("sample_dumps/tiling-bug.log").c_str(),
                   test::sourcePath("sample_dumps/programs/tiling-bug.mlir").c_str()});
  settle();
  EXPECT_EQ(cell("stages", 0), "Input");
  EXPECT_NE(cell("stages", 1, 1), "unknown");
  clickRow("stages", 0);
  EXPECT_EQ(window->selectedStage(), 0);
  EXPECT_THAT(textOf("stageCode"), HasSubstr("scf.parallel"));
}

} // namespace
} // namespace irscope::ui
