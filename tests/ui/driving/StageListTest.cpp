#include "tests/ui/driving/WindowTest.h"
#include "ui/stages/Timeline.h"
#include "ui/stages/TraceMeasures.h"

namespace irscope::ui {
namespace {

using namespace testing;

using Stages = WindowTest;

TEST_F(Stages, KeysStepThroughStagesAndChanges) {
  openText(fiveStages());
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

TEST_F(Stages, QuickStepsEndOnTheLastSelection) {
  openText(fiveStages());
  for (const Qt::Key key : {Qt::Key_K, Qt::Key_K, Qt::Key_J, Qt::Key_J, Qt::Key_J, Qt::Key_J})
    tap(key);
  settle();
  ASSERT_EQ(code().document().hunks.size(), 1);
  const DiffRow &row = code().document().diff.rows[code().document().hunks[0].begin];
  EXPECT_EQ(row.after.text, "  test.op 7 new");
}

TEST_F(Stages, ClosingAPaneLeavesTheKeysToTheStage) {
  openText(fiveStages());
  press(Qt::Key_3, Qt::AltModifier);
  EXPECT_TRUE(find("pattern").hasFocus());
  press(Qt::Key_3, Qt::AltModifier);
  EXPECT_TRUE(code().hasFocus());
}

TEST_F(Stages, PipelinesNestAndNoOpsFold) {
  const std::string g = function(3, {}, "g");
  openText(dump("Start", "module {\n" + function(3) + g + "}\n") + dump("A", function(3, {0})) +
           dump("B", function(3, {0})) + dump("C", function(3, {0})) + dump("D", function(4, {0})) +
           dump("E", g) + dump("F", g));
  EXPECT_THAT(column("stages"), ElementsAre("Start", "@f", "A", "2 no-ops", "D", "2 no-ops"));
  EXPECT_THAT(column("stages", 1), ElementsAre("unknown", "", "+1 −1", "", "+1", ""));

  press(Qt::Key_J);
  EXPECT_EQ(window->selectedStage(), 3);
  EXPECT_EQ(find<QAbstractItemView>("stages").currentIndex().row(), 3);
  press(Qt::Key_Right);
  EXPECT_THAT(column("stages"), IsSupersetOf({"B", "C"}));
  clickRow("stages", 1);
  EXPECT_THAT(column("stages"), ElementsAre("Start", "@f", "2 no-ops"));
}

TEST_F(Stages, AWrapperHoldsTheStagesThatItRan) {
  const auto module = [](const std::string &ir) { return "module {\n" + ir + "}\n"; };
  openText(dumpBefore("Outer", module(function(2))) + dumpBefore("Inner", function(2)) +
           dump("Inner", function(2, {0})) + dump("Outer", module(function(2, {0}))));
  EXPECT_THAT(column("stages"), ElementsAre("Outer", "Inner"));
  press(Qt::Key_Left);
  press(Qt::Key_Left);
  EXPECT_THAT(column("stages"), ElementsAre("Outer"));
}

TEST_F(Stages, CompilationsAreSetApart) {
  const auto compile = [](const char *name) {
    return dump("A", "module {\n" + function(2, {}, name) + "}\n") +
           dump("B", "module {\n" + function(2, {0}, name) + "}\n");
  };
  openText(compile("f") + compile("g"));
  EXPECT_THAT(column("stages"), ElementsAre("Compilation 1", "A", "B", "Compilation 2", "A", "B"));
}

TEST_F(Stages, TheFilterTakesPassesFunctionsAndVerdicts) {
  openText(dump("Start", "module {\n" + function(3) + function(3, {}, "g") + "}\n") +
           dump("CSE", function(3)) + dump("CSE", function(3, {1}, "g")) +
           dump("Fold", function(3, {1})));
  press(Qt::Key_H);
  EXPECT_THAT(column("stages"), ElementsAre("Start", "CSE", "Fold"));
  press(Qt::Key_K);
  EXPECT_EQ(window->selectedStage(), 1);
  press(Qt::Key_H);

  press(Qt::Key_P, Qt::ControlModifier);
  type("cse");
  EXPECT_THAT(column("stages"), ElementsAre("CSE", "CSE"));
  type(" @g");
  press(Qt::Key_Return);
  press(Qt::Key_J);
  EXPECT_EQ(window->selectedStage(), 3);
}

TEST_F(Stages, TheFilterTakesRangesAndWhatASymbolHolds) {
  openText(dump("Start", "module {\ngpu.module @kernels {\n" + function(3) + "}\n" +
                             function(3, {}, "g") + "}\n") +
           dump("CSE", function(3, {1})) + dump("EarlyCSE", function(3, {}, "g")) +
           dump("End", function(3, {1}, "g")));
  const std::vector<std::pair<const char *, const char *>> cases{{"@kernels", "CSE"},
                                                                 {"@kern", "CSE"},
                                                                 {"pass:cse", "CSE"},
                                                                 {"4-99", "End"},
                                                                 {"3- verdict:no-op", "EarlyCSE"}};
  for (const auto &[words, pass] : cases) {
    type("stageFilter", words);
    EXPECT_THAT(column("stages"), ElementsAre(pass)) << words;
  }
}

TEST_F(Stages, BackUndoesAJumpOrASeriesOfSteps) {
  openText(fiveStages());
  goTo(1);
  for (int step = 0; step < 3; ++step)
    press(Qt::Key_J);
  tap(Qt::Key_G);
  type("E");
  press(Qt::Key_Return);
  for (const int stage : {4, 1, 3, 3}) {
    press(Qt::Key_Left, Qt::AltModifier);
    EXPECT_EQ(window->selectedStage(), stage);
  }
  press(Qt::Key_Right, Qt::AltModifier);
  EXPECT_EQ(window->selectedStage(), 1);
  QTest::mouseClick(window->windowHandle(), Qt::ForwardButton, {}, window->rect().center());
  EXPECT_EQ(window->selectedStage(), 4);
  goTo(99);
  EXPECT_THAT(banner("notice"), HasSubstr("no stage 99"));
}

TEST_F(Stages, TheTimelineKnowsTheDialectsAndJumps) {
  openSample("matmul.log");
  const DialectMix &mix = window->findChild<TraceMeasures *>()->mix();
  const qsizetype llvm = mix.names.indexOf("llvm");
  ASSERT_GE(llvm, 0);
  EXPECT_EQ(mix.counts[1][llvm], 0);
  EXPECT_GT(mix.counts.back()[llvm], 0);
  auto &timeline = find<Timeline>("timeline");
  click(timeline, timeline.slotOf(9).center().toPoint());
  EXPECT_EQ(window->selectedStage(), 9);
}

} // namespace
} // namespace irscope::ui
