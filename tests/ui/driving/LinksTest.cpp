#include "tests/support/Process.h"
#include "tests/ui/driving/WindowTest.h"
#include "ui/flow/FlowView.h"

namespace irscope::ui {
namespace {

using namespace testing;

class Links : public WindowTest {
protected:
  /// Stage 2 lowers the affine operations, and stage 3 the loop.
  void openLowering() {
    const std::string program = folder.write("k.mlir", R"(func.func @f(%m: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 3 {
    affine.store %x, %m[%i * 2 + 1] : memref<8xf32>
  }
  return
}
func.func @g() {
  return
}
)");
    const char *pipeline = "--pass-pipeline=builtin.module(symbol-dce,lower-affine,"
                           "func.func(convert-scf-to-cf),strip-debuginfo)";
    openText(test::runProgram({"mlir-opt-22", program, "--mlir-print-ir-after-all",
                               "--mlir-print-debuginfo", "--mlir-disable-threading", pipeline})
                 .err);
  }

  std::vector<std::string> litIn(const char *name) {
    const CodeView &view = find<CodeView>(name);
    std::vector<std::string> lines;
    for (const Place &place : view.overlay().litLines)
      lines.push_back(view.document().line(place.row, place.side).text);
    return lines;
  }
};

TEST_F(Links, LocationsAreResolvedAndFolded) {
  openLowering();
  goTo(2);
  EXPECT_THAT(onScreen(), AllOf(HasSubstr("// k.mlir:3:5"), Not(HasSubstr("#loc"))));
  press(Qt::Key_T);
  EXPECT_THAT(onScreen(), HasSubstr("loc(#loc"));
  press(Qt::Key_T);
  goTo(5);
  EXPECT_FALSE(code().document().twoSided);
  press(Qt::Key_L);
  EXPECT_FALSE(code().document().hunks.empty());
}

TEST_F(Links, APickedLineLightsItsSourceAndItsCounterparts) {
  openLowering();
  goTo(2);
  press(Qt::Key_S);
  click(*code().viewport(), positionOf("arith.muli"));
  EXPECT_THAT(litIn("source"), ElementsAre(HasSubstr("%m[%i * 2 + 1]")));
  EXPECT_THAT(litIn("stageCode"), ElementsAre(HasSubstr("affine.store")));
  EXPECT_THAT(column("counterparts", 1),
              ElementsAre("before stage 2, lower-affine: same source", HasSubstr("affine.store"),
                          StartsWith("after stage 3"), HasSubstr("arith.muli")));
  clickRow("counterparts", 3);
  EXPECT_EQ(window->selectedStage(), 3);
  EXPECT_THAT(pickedLine(), HasSubstr("arith.muli"));
}

TEST_F(Links, APickedLineLightsItsPtx) {
  openLowering();
  goTo(3);
  press(Qt::Key_X);
  press(Qt::Key_F);
  click(*code().viewport(), positionOf("memref.store"));
  EXPECT_THAT(litIn("ptx"), Contains(HasSubstr("st.")));
}

// A loop's dump opens with a blank line, which the diff leaves out.
TEST_F(Links, ALinkCountsLinesAsShowDoes) {
  openText(test::runProgram({"opt-22", "-disable-output", "-print-before-all", "-print-after-all",
                             "-passes=loop(loop-instsimplify)"},
                            R"(define void @f(ptr %p) {
                              entry:
                                br label %loop
                              loop:
                                %i = phi i32 [ 0, %entry ], [ %next, %loop ]
                                %same = add i32 %i, 0
                                store i32 %same, ptr %p
                                %next = add i32 %i, 1
                                %more = icmp slt i32 %next, 9
                                br i1 %more, label %loop, label %end
                              end:
                                ret void })")
               .err);
  const std::string shown = test::runIrscope({"show", folder / "passes.log", "3"}).out;
  for (const char *text : {"store i32", "ret void"}) {
    const int line = std::count(shown.begin(), shown.begin() + shown.find(text), '\n') + 1;
    window->findChild<Navigator *>()->showLine({{3, line}, Tone::Error, "a fault"});
    settle();
    EXPECT_EQ(window->selectedStage(), 3);
    EXPECT_THAT(pickedLine(), HasSubstr(text));
    EXPECT_NE(code().document().line(code().pickedLine()->row, Side::After).number, line);
  }
}

TEST_F(Links, TheGraphLeadsToABlockAndCountsItAfterARun) {
  openLowering();
  goTo(3);
  press(Qt::Key_G, Qt::ShiftModifier);
  auto &graph = find<FlowView>("flowGraph");
  ASSERT_EQ(graph.picture().boxes.size(), 5);
  EXPECT_EQ(graph.picture().boxes[1].title, "+ ^bb1");
  click(find("flowFit"));
  click(*graph.viewport(), graph.mapFromScene(graph.picture().boxes[2].rect.center()));
  EXPECT_THAT(pickedLine(), HasSubstr("^bb2:"));
  EXPECT_EQ(graph.marked(), 2);

  press(Qt::Key_F5);
  EXPECT_EQ(graph.picture().boxes[1].count, "×4");
  EXPECT_EQ(graph.picture().boxes[2].count, "×3");
  goTo(2);
  EXPECT_EQ(graph.picture().hottest, 0);
}

} // namespace
} // namespace irscope::ui
