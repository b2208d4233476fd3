#include "tests/ui/WindowTest.h"
#include "ui/replay/LaunchModel.h"

#include <QComboBox>
#include <QLineEdit>

#include <unistd.h>

#include <fstream>

namespace irscope::ui {
namespace {

using testing::HasSubstr;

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

  void type(const char *field, const char *value) {
    auto &edit = find<QLineEdit>(field);
    QTest::keyClick(&edit, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(&edit, value);
  }

  void startEndlessKernel() {
    openText(dump("A", endlessKernel));
    showPane();
    tap(Qt::Key_F5);
    ASSERT_TRUE(QTest::qWaitFor([this] { return runnerIsAlive() || !window->busy(); }, patienceMs));
    ASSERT_TRUE(window->busy()) << banner("replayBanner");
  }
};

TEST_F(Replaying, AStageRunsAndShowsItsOutputsPtxAndLaunches) {
  openSample("matmul.log");
  clickStage(rowCount("stages") - 1);
  showPane();
  EXPECT_EQ(find<QComboBox>("entry").currentText().toStdString(), "@entry");
  EXPECT_EQ(find<QLineEdit>("arg0").text().toStdString(), "37x24xf32");
  type("arg0", "37x24xf32=2");
  type("arg1", "24x19xf32=3");
  QTest::mouseClick(&find<QWidget>("runButton"), Qt::LeftButton);
  settle();

  ASSERT_THAT(banner("replayBanner"), HasSubstr("ran on cpu (PTX emulator"));
  EXPECT_THAT(cell("outputs", rowCount("outputs") - 1), HasSubstr("result0  37x19xf32"));
  EXPECT_EQ(rowCount("values"), 37);
  EXPECT_EQ(cell("values", 36, 18), std::to_string(24 * 2 * 3));
  EXPECT_THAT(textOf("ptx"), HasSubstr(".entry"));
  EXPECT_EQ(rowCount("launches"), 2);
  const QAbstractItemModel &launches = *find<QAbstractItemView>("launches").model();
  EXPECT_EQ(launches.headerData(LaunchModel::Time, Qt::Horizontal).toString().toStdString(),
            "Emulation time");

  clickStage(0);
  EXPECT_EQ(rowCount("outputs"), 0);
  EXPECT_EQ(find<QLineEdit>("arg0").text().toStdString(), "37x24xf32=2");
}

TEST_F(Replaying, DynamicSizesAreAskedFor) {
  openSample("elementwise.log");
  showPane();
  press(Qt::Key_F5);
  EXPECT_THAT(banner("replayBanner"), HasSubstr("argument 0"));
  type("arg0", "10xf32=0");
  type("arg1", "10xf32=4");
  press(Qt::Key_F5);
  // exp(0) * 4 + 1, eight to a row.
  EXPECT_EQ(cell("values", 1, 1), "5");
  EXPECT_EQ(cell("values", 1, 2), "");
}

TEST_F(Replaying, AStageThatCannotRunSaysWhy) {
  openText(dump("A", "func.func @f() {\n  private_dialect.op\n  return\n}\n"));
  press(Qt::Key_F5);
  EXPECT_THAT(banner("replayBanner"), HasSubstr("cannot be replayed"));
  EXPECT_THAT(textOf("replayWarnings"), HasSubstr("private_dialect"));
}

TEST_F(Replaying, StopEndsAKernelThatNeverWould) {
  ASSERT_NO_FATAL_FAILURE(startEndlessKernel());
  QTest::mouseClick(&find<QWidget>("stopButton"), Qt::LeftButton);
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
