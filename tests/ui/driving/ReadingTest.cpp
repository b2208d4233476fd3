#include "tests/ui/driving/WindowTest.h"

#include <QClipboard>
#include <QScrollBar>
#include <QToolTip>

namespace irscope::ui {
namespace {

using namespace testing;

class Reading : public WindowTest {
protected:
  std::string tipAt(QPoint position) {
    QHelpEvent rest(QEvent::ToolTip, position, code().mapToGlobal(position));
    QCoreApplication::sendEvent(code().viewport(), &rest);
    settle();
    const QString tip = QToolTip::text();
    QToolTip::hideText();
    return tip.toStdString();
  }
};

constexpr const char *twoFunctions = R"(#map = affine_map<(d0) -> (d0 * 7)>
module {
  func.func @f(%a: index) {
    %0 = affine.apply #map(%a)
    test.use %0, %0
  }
  func.func @g() {
    %0 = test.other
  }
}
)";

TEST_F(Reading, HunksAreSteppedThroughAndFoldsOpen) {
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

TEST_F(Reading, AChangeFarAlongALineIsInSight) {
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

TEST_F(Reading, TheWholeModuleAndThePlainTextAreAKeyAway) {
  openSample("matmul.log");
  tap(Qt::Key_G);
  type("ConvertGpuOpsToNVVMOps");
  press(Qt::Key_Return);
  EXPECT_THAT(textOf("stageCode"), Not(HasSubstr("gpu.launch_func")));
  press(Qt::Key_M);
  EXPECT_THAT(textOf("stageCode"), HasSubstr("gpu.launch_func"));

  openText(dump("A", "func.func @f() {\n  %0 = t.a\n  t.use %0\n}\n") +
           dump("B", "func.func @f() {\n  %0 = t.new\n  %1 = t.a\n  t.use %1\n}\n"));
  EXPECT_EQ(code().document().diff.linesRemoved, 0);
  press(Qt::Key_T);
  EXPECT_EQ(code().document().diff.linesRemoved, 2);
}

TEST_F(Reading, AUnifiedDiffPutsTheOldLineAboveTheNew) {
  openText(dump("A", function(1)) + dump("B", function(1, {0})));
  press(Qt::Key_U);
  std::string sides;
  for (const ScreenLine &line : code().linesOnScreen().first(4))
    sides += fmt::format("{}{} ", line.shows(Side::Before) ? "-" : "", line.row);
  EXPECT_EQ(sides, "0 -1 1 2 ");
}

TEST_F(Reading, ANarrowViewIsUnifiedUntilItHasRoom) {
  openText(dump("A", function(1)) + dump("B", function(1, {0})));
  press(Qt::Key_X);
  EXPECT_EQ(code().linesOnScreen().front().kind, ScreenLine::Kind::After);
  press(Qt::Key_X);
  EXPECT_EQ(code().linesOnScreen().front().kind, ScreenLine::Kind::Pair);
}

TEST_F(Reading, TheSizeOfTheCodeIsChosenAndRemembered) {
  openText(dump("A", function(200)));
  const size_t lines = code().linesOnScreen().size();
  press(Qt::Key_Equal, Qt::ControlModifier);
  press(Qt::Key_Equal, Qt::ControlModifier);
  EXPECT_LT(code().linesOnScreen().size(), lines);
  const QFont larger = code().font();
  makeWindow();
  openText(dump("A", function(200)));
  EXPECT_EQ(code().font(), larger);
}

TEST_F(Reading, TextIsSelectedAndCopied) {
  openText(dump("A", function(2)) + dump("B", function(2, {0})));
  const auto copied = [&] {
    press(Qt::Key_C, Qt::ControlModifier);
    return QGuiApplication::clipboard()->text().toStdString();
  };
  const auto inWindow = [&](QPoint position) { return code().mapTo(window.get(), position); };
  QTest::mousePress(window->windowHandle(), Qt::LeftButton, {}, inWindow(positionOf("0 new")));
  QTest::mouseMove(window->windowHandle(), inWindow(positionOf(" old")));
  QTest::mouseRelease(window->windowHandle(), Qt::LeftButton, {}, inWindow(positionOf(" old")));
  EXPECT_EQ(copied(), "0 new\n  test.op 1");
  QTest::mouseDClick(window->windowHandle(), Qt::LeftButton, {}, inWindow(positionOf("st.op")));
  EXPECT_EQ(copied(), "test.op");

  click(code(), {100, 4});
  press(Qt::Key_A, Qt::ControlModifier);
  EXPECT_THAT(function(2), StartsWith(copied().substr(0, function(2).size())));
  EXPECT_THAT(copied(), HasSubstr("0 old"));
}

TEST_F(Reading, SearchUnfoldsWhatItFinds) {
  openText(dump("A", function(300)) + dump("B", function(300, {0})));
  press(Qt::Key_F, Qt::ControlModifier);
  type("op 250 ");
  EXPECT_EQ(label("stageCodeMatches"), "1 of 2 matches");
  EXPECT_THAT(onScreen(), HasSubstr("op 250 old"));
  press(Qt::Key_Return);
  EXPECT_EQ(label("stageCodeMatches"), "2 of 2 matches");
  press(Qt::Key_F3, Qt::ShiftModifier);
  EXPECT_EQ(label("stageCodeMatches"), "1 of 2 matches");
  press(Qt::Key_Escape);
  EXPECT_TRUE(code().overlay().matches.empty());
}

TEST_F(Reading, AValueShowsItsDefinitionAndUses) {
  openText(dump("A", twoFunctions));
  click(code(), positionOf("test.use %0", "%0"));
  EXPECT_EQ(label("stageCodeMatches"), "%0: 2 uses, defined on line 4");
  press(Qt::Key_D);
  EXPECT_THAT(pickedLine(), HasSubstr("affine.apply"));
  press(Qt::Key_F3);
  EXPECT_THAT(pickedLine(), HasSubstr("test.use"));
}

TEST_F(Reading, AnAliasShowsItsValue) {
  openText(dump("A", twoFunctions));
  EXPECT_THAT(tipAt(positionOf("apply #map", "#map")),
              HasSubstr("affine_map&lt;(d0) -&gt; (d0 * 7)&gt;"));
}

TEST_F(Reading, AMangledNameIsSpelledOut) {
  openText("*** IR Dump After A on f ***\ndefine void @f() {\n  call void @_ZN3geo4areaEif()\n  "
           "ret void\n}\n");
  EXPECT_THAT(tipAt(positionOf("@_ZN3geo", "geo")), HasSubstr("geo::area(int, float)"));
}

TEST_F(Reading, TheOutlineGoesToASymbol) {
  openText(dump("A", twoFunctions));
  press(Qt::Key_O);
  EXPECT_THAT(column("outline"), ElementsAre("(no name)", EndsWith("@f"), EndsWith("@g")));
  clickRow("outline", 2);
  EXPECT_THAT(pickedLine(), HasSubstr("func.func @g"));
}

TEST_F(Reading, BlameJumpsToThePassThatMadeALine) {
  openText(fiveStages());
  goTo(4);
  press(Qt::Key_B);
  click(code(), {20, positionOf("op 1 new").y()});
  EXPECT_EQ(window->selectedStage(), 3);
  EXPECT_THAT(pickedLine(), HasSubstr("op 1 new"));
}

TEST_F(Reading, SteppingKeepsThePickedOperationInView) {
  const auto ir = [](int inserted) {
    std::string text = "func.func @f() {\n";
    for (int line = 0; line < inserted + 200; ++line)
      text += fmt::format("  %{} = test.op {}\n", line, line - inserted);
    return text + "}\n";
  };
  openText(dump("Start", "module {\n" + ir(0) + function(200, {}, "g") + "}\n") + dump("A", ir(0)) +
           dump("B", function(200, {0}, "g")) + dump("C", ir(100)) + dump("D", ir(300)));
  goTo(2);
  code().verticalScrollBar()->setValue(140);
  click(code(), positionOf("test.op 150"));
  press(Qt::Key_J);
  EXPECT_EQ(pickedLine(), "");
  press(Qt::Key_J);
  EXPECT_THAT(onScreen(), HasSubstr("%250 = test.op 150"));
  press(Qt::Key_J);
  EXPECT_EQ(pickedLine(), "  %450 = test.op 150");
  press(Qt::Key_K);
  EXPECT_EQ(pickedLine(), "  %250 = test.op 150");
}

TEST_F(Reading, WhatWasReadAheadIsShownOnlyForItsOwnStageAndLog) {
  const auto compile = [](int edited) {
    return dump("A", function(2500)) + dump("B", function(2500, {1})) +
           dump("C", function(2500, {1})) + dump("D", function(2500, {1, edited}));
  };
  openText(compile(700));
  press(Qt::Key_J);
  EXPECT_FALSE(code().document().twoSided);
  press(Qt::Key_J);
  EXPECT_THAT(onScreen(), HasSubstr("op 700 new"));
  openText(compile(900));
  goTo(4);
  EXPECT_THAT(onScreen(), HasSubstr("op 900 new"));
}

TEST_F(Reading, AStageIsComparedWithAPinnedOne) {
  const std::string g = function(3, {}, "g");
  openText(dump("Start", "module {\n" + function(3) + g + "}\n") + dump("A", function(3, {0})) +
           dump("B", function(3, {0}, "g")) + dump("C", function(3, {0, 2})));
  goTo(1);
  press(Qt::Key_P, Qt::ShiftModifier);
  goTo(4);
  EXPECT_EQ(code().document().diff.linesAdded, 2);
  EXPECT_THAT(textOf("stageCode", Side::Before), Not(HasSubstr("@g")));
  press(Qt::Key_M);
  EXPECT_EQ(code().document().diff.linesAdded, 3);
  press(Qt::Key_A);
  EXPECT_EQ(code().document().diff.linesAdded, 1);
}

} // namespace
} // namespace irscope::ui
