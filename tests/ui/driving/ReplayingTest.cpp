#include "tests/ui/driving/WindowTest.h"
#include "ui/replay/CostChart.h"
#include "ui/replay/HeatMap.h"
#include "ui/replay/ReplayTabs.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>

#include <unistd.h>

#include <fstream>

namespace irscope::ui {
namespace {

using namespace testing;

/// Its loop would take centuries, and its result keeps the optimizer from removing it.
constexpr const char *endlessKernel = R"(module {
  func.func @entry(%buffer: memref<1xf32>) {
    %one = arith.constant 1 : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
               threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
      %end = arith.constant 4611686018427387904 : index
      %first = memref.load %buffer[%tx] : memref<1xf32>
      %last = scf.for %i = %tx to %end step %sx iter_args(%x = %first) -> f32 {
        %y = arith.addf %x, %first : f32
        scf.yield %y : f32
      }
      memref.store %last, %buffer[%tx] : memref<1xf32>
      gpu.terminator
    }
    return
  }
}
)";

/// Whether this process has an irscope-run among its children.
bool runnerIsAlive() {
  for (const auto &process : std::filesystem::directory_iterator("/proc")) {
    int id = 0;
    int parent = 0;
    std::string name;
    std::string state;
    std::ifstream(process.path() / "stat") >> id >> name >> state >> parent;
    if (parent == getpid() && name == "(irscope-run)")
      return true;
  }
  return false;
}

class Replaying : public WindowTest {
protected:
  void showPane() {
    press(Qt::Key_R);
    QTest::keyClick(&find<QComboBox>("device"), Qt::Key_End); // The emulator.
  }

  void startEndlessKernel() {
    openText(dump("A", endlessKernel));
    showPane();
    tap(Qt::Key_F5);
    ASSERT_TRUE(eventually([this] { return runnerIsAlive() || !window->busy(); }));
    ASSERT_TRUE(window->busy()) << banner("replayBanner");
  }
};

TEST_F(Replaying, AStageRunsAndShowsItsOutputsPtxAndLaunches) {
  openSample("matmul.log");
  clickRow("stages", rowCount("stages") - 1);
  showPane();
  EXPECT_EQ(find<QComboBox>("entry").currentText().toStdString(), "@entry");
  EXPECT_EQ(find<QLineEdit>("arg0").text().toStdString(), "37x24xf32");
  type("arg0", "37x24xf32=2");
  type("arg1", "24x19xf32=3");
  click(find("runButton"));

  ASSERT_THAT(banner("replayBanner"), HasSubstr("ran on cpu (PTX emulator"));
  EXPECT_EQ(find<QComboBox>("outputs").currentText(), "result0");
  EXPECT_THAT(label("outputSummary"), HasSubstr("37x19xf32"));
  EXPECT_EQ(find<HeatMap>("heatMap").picture().greatest, 24 * 2 * 3);
  EXPECT_EQ(rowCount("values"), 37);
  EXPECT_EQ(cell("values", 36, 18), std::to_string(24 * 2 * 3));

  EXPECT_EQ(rowCount("launches"), 2);
  const QAbstractItemModel &launches = *find<QAbstractItemView>("launches").model();
  EXPECT_EQ(launches.headerData(ReplayTabs::Time, Qt::Horizontal).toString().toStdString(),
            "Emulation time");

  click(find("showPTXButton"));
  EXPECT_THAT(textOf("ptx"), HasSubstr(".entry"));

  clickRow("stages", 0);
  EXPECT_EQ(rowCount("values"), 0);
  EXPECT_EQ(find<QLineEdit>("arg0").text().toStdString(), "37x24xf32=2");
}

TEST_F(Replaying, AFaultIsMarkedOnItsLineAndThePtxShowsTheOperation) {
  openText(dump("A", R"(func.func @f(%data: memref<4xi32>) -> i32 {
  %at = arith.constant 4 : index
  %x = memref.load %data[%at] : memref<4xi32> loc("model.py":5:1)
  return %x : i32
}
)"));
  showPane();
  press(Qt::Key_F5);
  EXPECT_EQ(cell("faults", 0, 0), "3");
  EXPECT_THAT(cell("faults", 0, 2), StartsWith("model.py:5"));
  EXPECT_EQ(cell("faults", 0, 3), "data");
  EXPECT_THAT(pickedLine(), HasSubstr("memref.load"));
  click(*code().viewport(), positionOf("arith.constant"));
  clickRow("faults", 0);
  EXPECT_THAT(pickedLine(), HasSubstr("memref.load"));

  click(find("showPTXButton"));
  EXPECT_THAT(textOf("ptx"), Not(HasSubstr("memref.load")));
  click(find("interleave"));
  EXPECT_THAT(textOf("ptx"), HasSubstr("// line 3: %x = memref.load"));
}

TEST_F(Replaying, DynamicSizesAreAskedFor) {
  openSample("elementwise.log");
  showPane();
  press(Qt::Key_F5);
  EXPECT_THAT(banner("replayBanner"), HasSubstr("argument 0"));
  type("arg0", "10xf32=0");
  type("arg1", "10xf32=4");
  press(Qt::Key_F5);
  // exp(0) * 4 + 1, four to a row.
  EXPECT_EQ(cell("values", 2, 1), "5");
  EXPECT_EQ(cell("values", 2, 2), "");
}

TEST_F(Replaying, AnEditIsRunAndItsDifferencesAreMapped) {
  openText(dump("A", R"(func.func @entry(%out: memref<2x3x4xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %value = arith.constant 5.0 : f32
  memref.store %value, %out[%c1, %c2, %c1] : memref<2x3x4xf32>
  return
}
)"));
  showPane();
  press(Qt::Key_E);
  ASSERT_TRUE(find<QPlainTextEdit>("editor").find("5.0"));
  type("7.0");
  press(Qt::Key_F5);
  EXPECT_THAT(banner("replayBanner"), HasSubstr("differ from those of the original"));
  EXPECT_THAT(label("outputSummary"), StartsWith("1 element differs"));
  EXPECT_EQ(cell("values", 2, 1), "7");
  const auto &map = find<HeatMap>("heatMap");
  EXPECT_EQ(map.picture().image.constScanLine(2)[1], HeatMap::Differs);
  EXPECT_EQ(map.picture().image.constScanLine(2)[2], HeatMap::Same);

  find("slice0").setFocus();
  press(Qt::Key_Down);
  EXPECT_EQ(map.picture().image.constScanLine(2)[1], HeatMap::Same);
  click(find("revert"));
  press(Qt::Key_F5);
  EXPECT_THAT(banner("replayBanner"), StartsWith("Stage 1 ran"));
}

TEST_F(Replaying, ARunnerIsUsedInThePlaceOfTheLocalOne) {
  openSample("tiling-bug.log");
  showPane();
  type("runner", "env " + (folder / "no-such-runner").string());
  press(Qt::Key_F5);
  EXPECT_THAT(textOf("replayWarnings"), HasSubstr("no-such-runner"));
  type("runner", "env " + test::buildPath("bin/irscope-run").string());
  press(Qt::Key_F5);
  EXPECT_THAT(banner("replayBanner"), HasSubstr("ran on cpu"));
}

TEST_F(Replaying, ACommandTypedForOneLogIsOnlyOfferedForTheNext) {
  const auto recorder = [&](const char *mark, const std::string &program) {
    return fmt::format("sh -c 'touch {}; exec {} \"$@\"' sh", (folder / mark).string(), program);
  };
  const auto wasUsed = [&](const char *mark) { return std::filesystem::remove(folder / mark); };
  openSample("tiling-bug.log");
  showPane();
  type("runner", recorder("ran", test::buildPath("bin/irscope-run")));
  type("frontEnd", recorder("lowered", "cat"));
  press(Qt::Key_F5);
  ASSERT_TRUE(wasUsed("ran") && wasUsed("lowered")) << banner("replayBanner");

  openSample("matmul.log");
  press(Qt::Key_F5);
  EXPECT_THAT(banner("replayBanner"), HasSubstr("ran on cpu"));
  EXPECT_FALSE(wasUsed("ran") || wasUsed("lowered"));

  makeWindow();
  openSample("tiling-bug.log");
  press(Qt::Key_F6);
  EXPECT_FALSE(wasUsed("ran") || wasUsed("lowered"));
  showPane();
  click(find("runnerOffer"));
  press(Qt::Key_F5);
  EXPECT_TRUE(wasUsed("ran"));
  EXPECT_FALSE(wasUsed("lowered"));
}

TEST_F(Replaying, BisectLandsOnThePassThatLostAnElement) {
  openSample("tiling-bug.log");
  showPane();
  goTo(9);
  press(Qt::Key_F6);
  EXPECT_THAT(banner("bisectBanner"), HasSubstr("scf-parallel-loop-tiling"));
  EXPECT_THAT(banner("bisectBanner"), HasSubstr("arg0[6]"));
  EXPECT_EQ(window->selectedStage(), 2);
  EXPECT_FALSE(code().document().hunks.empty());
  const std::vector<std::string> statuses = column("stages", 2);
  EXPECT_EQ(statuses.front(), "unchecked");
  EXPECT_THAT(statuses, Contains("differs"));

  click(find("bisectDifferences"));
  EXPECT_THAT(label("outputSummary"), StartsWith("1 element differs"));
  const QModelIndex lost = find<QAbstractItemView>("values").currentIndex();
  EXPECT_THAT(lost.data(Qt::ToolTipRole).toString().toStdString(), StartsWith("[6] = "));
}

TEST_F(Replaying, BisectPutsTheInputThatItFoundIntoTheForm) {
  const auto adding = [](const char *flags) {
    return fmt::format("func.func @f(%count: i32) -> i32 {{\n  %c1 = arith.constant 1 : i32\n"
                       "  %r = arith.addi %count, %c1 {}: i32\n  return %r : i32\n}}",
                       flags);
  };
  openText(dumpBefore("A", adding("")) + dump("A", adding("overflow<nsw> ")));
  showPane();
  press(Qt::Key_F6);
  EXPECT_THAT(banner("bisectBanner"), HasSubstr("makes @f undefined"));
  EXPECT_THAT(find<QLabel>("bisectAdvice").text().toStdString(),
              HasSubstr("--arg 0=2147483647 --check-undefined"));
  click(find("bisectDifferences"));
  EXPECT_EQ(find<QLineEdit>("arg0").text(), "2147483647");
  EXPECT_THAT(banner("replayBanner"), HasSubstr("add nsw"));
  EXPECT_TRUE(std::ranges::any_of(window->findChildren<QLabel *>(), [](const QLabel *each) {
    return each->text() == "count (arg0)";
  }));

  type("arg0", "");
  press(Qt::Key_7, Qt::AltModifier);
  click(find("bisectOptions"));
  type("bisectSearchTime", "0");
  press(Qt::Key_F6);
  EXPECT_THAT(banner("bisectBanner"), StartsWith("Agree"));
}

TEST_F(Replaying, BisectKeepsToItsOptions) {
  openSample("tiling-bug.log");
  showPane();
  press(Qt::Key_7, Qt::AltModifier);
  click(find("bisectOptions"));
  type("bisectFrom", "2");
  type("bisectTo", "4");
  press(Qt::Key_F6);
  EXPECT_THAT(banner("bisectBanner"), StartsWith("Agree"));
  type("bisectFrom", "");
  type("bisectAtol", "100");
  press(Qt::Key_F6);
  EXPECT_THAT(banner("bisectBanner"), StartsWith("Partial"));
  EXPECT_THAT(find<QLabel>("bisectAdvice").text().toStdString(),
              AllOf(HasSubstr("Stage 1: canonicalize"), HasSubstr("--input"),
                    HasSubstr("Cleared. Stages 2")));
  EXPECT_THAT(column("stages", 2), AllOf(Contains("unchecked"), Contains("cleared")));
  type("bisectExpect", "arg0=@missing.npy");
  press(Qt::Key_F6);
  EXPECT_THAT(banner("bisectBanner"), HasSubstr("missing.npy"));
}

TEST_F(Replaying, TheChartShowsWhatEachStageCosts) {
  openSample("tiling-bug.log");
  showPane();
  press(Qt::Key_F6, Qt::ShiftModifier);
  auto &chart = find<CostChart>("costChart");
  ASSERT_GT(chart.bars().size(), 5) << banner("bisectBanner");
  EXPECT_EQ(find<QComboBox>("metric").currentText(), "Emulated instructions");
  click(chart, chart.slotOf(4).center().toPoint());
  EXPECT_EQ(window->selectedStage(), chart.bars()[4].stage);
}

TEST_F(Replaying, AStageThatCannotRunSaysWhy) {
  openText(dump("A", "func.func @f() {\n  private_dialect.op\n  return\n}\n"));
  press(Qt::Key_F5);
  EXPECT_THAT(banner("replayBanner"), HasSubstr("cannot be replayed"));
  EXPECT_THAT(textOf("replayWarnings"), HasSubstr("private_dialect"));
}

TEST_F(Replaying, StopEndsAKernelThatNeverWould) {
  ASSERT_NO_FATAL_FAILURE(startEndlessKernel());
  click(find("stopButton"));
  EXPECT_THAT(banner("replayBanner"), HasSubstr("stopped"));
  EXPECT_TRUE(find<QWidget>("runButton").isEnabled());
  // Well short of the run's own time limit.
  EXPECT_TRUE(QTest::qWaitFor([] { return !runnerIsAlive(); }, 30'000));
}

TEST_F(Replaying, TheRunnerEndsWithTheWindow) {
  ASSERT_NO_FATAL_FAILURE(startEndlessKernel());
  window.reset();
  EXPECT_FALSE(runnerIsAlive());
}

} // namespace
} // namespace irscope::ui
