#include "tests/replay/bisect/SearchedLogs.h"

namespace irscope::test {
namespace {

using InputSearch = Searching;

const std::string threshold = R"(define i32 @f(i32 %x, i32 %y) {
  %c = icmp sgt i32 %x, 70000
  %r = select i1 %c, i32 %y, i32 5
  ret i32 %r
})";

TEST_F(InputSearch, TriesTheConstantsOfTheIr) {
  const Answer answer = ofLlvm({threshold, with(threshold, "sgt", "sge")});
  ASSERT_EQ(answer.verdict(), "culprit 1") << answer.summary();
  EXPECT_THAT(argumentsOf(answer), Contains("0=70000"));
  EXPECT_TRUE(answer.report["culprit"]["permitted"].is_null());
  EXPECT_NE(replayed(answer, {"1"})["outputs"], replayed(answer, {"1", "--before"})["outputs"]);
}

TEST_F(InputSearch, KeepsWhatTheUserFixedByNameOrNumber) {
  const std::vector texts{threshold, with(threshold, "sgt", "sge")};
  EXPECT_EQ(ofLlvm(texts, {"--arg", "x=3"}).verdict(), "agree");
  EXPECT_THAT(argumentsOf(ofLlvm(texts, {"--arg", "1=99"})),
              ElementsAre("--arg", "0=70000", "--arg", "1=99"));
  EXPECT_THAT(ofLlvm(texts, {"--arg", "z=3"}).summary(), HasSubstr("it has: x, y"));
  const Answer unsearched = ofLlvm(texts, {"--search-time", "0"});
  EXPECT_EQ(unsearched.verdict(), "agree");
  EXPECT_EQ(unsearched.report["inputs"]["tried"], 1);
}

TEST_F(InputSearch, GivesTheSameAnswerWithAndWithoutTheCache) {
  const std::vector texts{threshold, with(threshold, "sgt", "ugt")};
  const Answer fresh = ofLlvm(texts, {"--no-cache"});
  EXPECT_THAT(argumentsOf(fresh), Contains("0=-1"));
  for (int round = 0; round < 2; ++round)
    EXPECT_EQ(ofLlvm(texts).report["culprit"], fresh.report["culprit"]);
  EXPECT_EQ(ofLlvm(texts).report["runCount"], 0);
}

TEST_F(InputSearch, TriesNanAndBothZeros) {
  const std::string less = R"(define i1 @f(float %x) {
  %r = fcmp olt float %x, 2.0
  ret i1 %r
})";
  EXPECT_THAT(argumentsOf(ofLlvm({less, with(less, "olt", "ult")})), Contains("0=nan"));
  const std::string plusZero = R"(define float @f(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
})";
  const std::string folded = with(plusZero, "ret float %r", "ret float %x");
  EXPECT_THAT(argumentsOf(ofLlvm({plusZero, folded})), Contains("0=-0"));
  EXPECT_EQ(ofLlvm({with(plusZero, "fadd", "fadd nsz"), folded}).verdict(), "agree");
}

TEST_F(InputSearch, SaysHowMuchOfTheChangedCodeItReached) {
  // No square ends in the bits 10.
  const std::string text = R"(define i32 @f(i32 %x) {
  %square = mul i32 %x, %x
  %low = and i32 %square, 3
  %never = icmp eq i32 %low, 2
  br i1 %never, label %dead, label %live
dead:
  ret i32 11
live:
  ret i32 %x
})";
  const Answer answer = ofLlvm({text, with(text, "11", "12")});
  EXPECT_EQ(answer.verdict(), "agree");
  EXPECT_GT(answer.report["inputs"]["tried"], 20);
  EXPECT_EQ(answer.report["inputs"]["changedBlocks"], 1);
  EXPECT_EQ(answer.report["inputs"]["reachedBlocks"], 0);
}

const std::string gather = R"(define void @f(ptr %out, ptr %table, ptr %index, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %index, i32 %i
  %k = load i32, ptr %at
  %from = getelementptr double, ptr %table, i32 %k
  %value = load double, ptr %from
  %to = getelementptr double, ptr %out, i32 %i
  store double %value, ptr %to
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
})";

TEST_F(InputSearch, SizesRawPointersByWhatTheReferenceTouches) {
  EXPECT_EQ(ofLlvm({gather, with(gather, "slt i32 %next, %n", "ne i32 %next, %n")}).verdict(),
            "agree");
  const Answer empty = ofLlvm({gather, with(gather, "sgt", "sge")});
  ASSERT_EQ(empty.verdict(), "culprit 1") << empty.summary();
  EXPECT_THAT(argumentsOf(empty), testing::IsSupersetOf({"0=0xf64", "3=0"}));
  EXPECT_EQ(replayed(empty, {"1", "--before"})["status"], "ok");
  const Answer longLoop = ofLlvm(
      {gather, with(gather, "add i32 %i, 1\n  %more = icmp slt i32 %next, %n",
                    "add i32 %i, 1\n  %low = and i32 %n, 31\n  %more = icmp slt i32 %next, %low")});
  EXPECT_THAT(argumentsOf(longLoop), Contains("3=32"));
}

TEST_F(InputSearch, SeesALoadThatIsHoistedOutOfAnEmptyLoop) {
  const std::string hoisted =
      with(with(gather, "  %any =", "  %first = load i32, ptr %index\n  %any ="),
           "  %from = getelementptr double, ptr %table, i32 %k",
           "  %isFirst = icmp eq i32 %i, 0\n  %j = select i1 %isFirst, i32 %first, i32 %k\n"
           "  %from = getelementptr double, ptr %table, i32 %j");
  const Answer answer = ofLlvm({gather, hoisted});
  ASSERT_EQ(answer.verdict(), "culprit 1") << answer.summary();
  EXPECT_EQ(answer.report["culprit"]["status"], "fault");
}

TEST_F(InputSearch, AsksForArgumentsOnlyWhereNoGuessRuns) {
  const std::string chase = R"(define i32 @f(ptr %list) {
  %head = load ptr, ptr %list
  %value = load i32, ptr %head
  ret i32 %value
})";
  const Answer answer = ofLlvm({chase, with(chase, "ret i32 %value", "ret i32 0")});
  EXPECT_EQ(answer.status, 2);
  EXPECT_THAT(answer.summary(), HasSubstr("argument 0 (list, pointer)"));
}

TEST_F(InputSearch, FindsDynamicSizesThatDiffer) {
  const std::string rows = R"(func.func @f(%a: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %m = memref.dim %a, %c0 : memref<?x?xf32>
  %n = memref.dim %a, %c1 : memref<?x?xf32>
  scf.for %i = %c0 to %m step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      memref.store %one, %a[%i, %j] : memref<?x?xf32>
    }
  }
  return
})";
  const Answer answer = ofMlir({rows, with(rows, "%a, %c1", "%a, %c0")});
  ASSERT_EQ(answer.verdict(), "culprit 1") << answer.summary();
  EXPECT_THAT(argumentsOf(answer), Contains(testing::MatchesRegex("0=[0-3]x[0-3]xf32.*")));
}

TEST_F(InputSearch, KeepsIndicesInRange) {
  const std::string pick = R"(func.func @f(%table: memref<2xf32>, %at: memref<4xindex>) -> f32 {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %i = memref.load %at[%c0] : memref<4xindex>
  %j = memref.load %at[%c3] : memref<4xindex>
  %a = memref.load %table[%i] : memref<2xf32>
  %b = memref.load %table[%j] : memref<2xf32>
  %r = arith.addf %a, %b : f32
  return %r : f32
})";
  EXPECT_EQ(ofMlir({pick, with(pick, "%a, %b :", "%b, %a :")}).verdict(), "agree");
  EXPECT_EQ(ofMlir({pick, with(pick, "%a, %b :", "%a, %a :")}).verdict(), "culprit 1");
}

const std::string sum = R"(func.func @f(%x: memref<3xf32>) -> f32 {
  %a = affine.load %x[0] : memref<3xf32>
  %b = affine.load %x[1] : memref<3xf32>
  %c = affine.load %x[2] : memref<3xf32>
  %s = arith.addf %a, %b : f32
  %t = arith.mulf %s, %c : f32
  %u = arith.addf %t, %c : f32
  %v = arith.addf %u, %a : f32
  %r = arith.addf %v, %b : f32
  return %r : f32
})";

TEST_F(InputSearch, BlamesNoReorderedSum) {
  const std::string reordered = with(with(sum, "%u, %a", "%b, %a"), "%v, %b", "%v, %u");
  EXPECT_EQ(ofMlir({sum, reordered}).verdict(), "agree");
  // 1 + 1e8 - 1e8 is 0 in one order and 1 in the other.
  const Answer cancelling = ofMlir({sum, reordered}, {"--arg", "0=3xf32=1e8,-1e8,1"});
  EXPECT_EQ(cancelling.verdict(), "agree");
  EXPECT_THAT(cancelling.notes(), Contains(HasSubstr("differ widely")));
}

TEST_F(InputSearch, DoesNotTakeATieForRounding) {
  const std::string choose = R"(func.func @f(%x: f32, %y: f32, %z: f32) -> f32 {
  %c = arith.cmpf ogt, %x, %y : f32
  %r = arith.select %c, %x, %z : f32
  return %r : f32
})";
  const std::vector texts{choose, with(choose, "ogt", "oge")};
  EXPECT_EQ(ofMlir(texts).verdict(), "culprit 1");
  EXPECT_EQ(ofMlir(texts, {"--arg=0=0.3", "--arg=1=0.3", "--arg=2=7"}).verdict(), "culprit 1");
}

const std::string kernel = R"(target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr %out, ptr %in, i32 %stride, i32 %n) {
  %row = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %column = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %inside = icmp slt i32 %column, %n
  br i1 %inside, label %copy, label %done
copy:
  %start = mul i32 %row, %stride
  %i = add i32 %start, %column
  %from = getelementptr float, ptr %in, i32 %column
  %value = load float, ptr %from
  %to = getelementptr float, ptr %out, i32 %i
  store float %value, ptr %to
  br label %done
done:
  ret void
}
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x())";

TEST_F(InputSearch, MakesUpTheLaunchOfABareKernel) {
  const Answer answer = ofLlvm({kernel, with(kernel, "slt", "sle")});
  ASSERT_EQ(answer.verdict(), "culprit 1") << answer.summary();
  EXPECT_THAT(argumentsOf(answer), testing::IsSupersetOf({"--grid", "1,1,1", "--block"}));
  EXPECT_NE(replayed(answer, {"1"})["outputs"], replayed(answer, {"1", "--before"})["outputs"]);
}

TEST_F(InputSearch, DropsInputsOnWhichThreadsRace) {
  // Rows overlap where the stride is short, and then the order of the blocks decides.
  const std::string reversed =
      with(kernel, "%start = mul i32 %row,",
           "%rows = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()\n  %last = sub i32 %rows, 1\n"
           "  %back = sub i32 %last, %row\n  %start = mul i32 %back,") +
      "\ndeclare i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()";
  const Answer answer = ofLlvm({kernel, reversed});
  EXPECT_EQ(answer.verdict(), "agree") << answer.report["culprit"];
  EXPECT_GT(answer.report["inputs"]["dropped"], 0);
}

} // namespace
} // namespace irscope::test
