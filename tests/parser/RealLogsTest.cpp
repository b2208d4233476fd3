// Other people's logs. The expected values come from reading each: a stage is an After header, or a
// Before header with no After.

#include "core/query/diff/StageDiff.h"
#include "core/support/Files.h"
#include "parser/Ingest.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct RealLog {
  std::string file;
  size_t stages = 0;
  int compilations = 1;
  std::vector<int> failed;
  /// False where it has colour codes or is compressed.
  bool isClean = true;
};

const std::vector<RealLog> logs{
    {"bladedisc-tf-softmax-cuda.log", 85},
    {"buddy-vector-gpu-nvvm.log", 13, 1, {13}},
    {"clang17-arm64-before-after-mir.log", 107},
    {"clang22-stl-204MB.log.zst", 49944, 1, {}, false},
    {"imex-xegpu-failed.log", 19, 1, {19}},
    {"iree-2024-split-input-failed.log", 4, 4, {1, 2, 3, 4}},
    {"iree-cuda-2023-two-add.log", 354},
    {"iree-cuda-2025-sm86-tensorcore.log", 641},
    {"iree-cuda-failed-dispatch.log", 150, 1, {148, 149, 150}},
    {"opt-legacy-2016.log", 236},
    {"tilelang-ascend-stacktrace.log", 48, 1, {48}},
    {"triton-rocm-2023-dot-pytest.log", 14},
    {"triton-sm86-with-ptx-sass.log", 65},
    {"triton-sm90-gemm.log", 66},
    {"ttxla-opt-ansi-failed.log", 58, 3, {12, 35, 58}, false},
};

class RealLogs : public testing::Test {
protected:
  void SetUp() override {
    if (!realLog(logs.front().file))
      GTEST_SKIP() << noRealLogs;
  }
  static std::shared_ptr<const Trace> open(std::string_view file) {
    return traceOfFile(realLog(file).value());
  }
};

class EachRealLog : public RealLogs, public testing::WithParamInterface<size_t> {};

TEST_P(EachRealLog, HasItsStagesAndDiffsAndComesBackWhole) {
  const RealLog &log = logs[GetParam()];
  SCOPED_TRACE(log.file);
  const auto trace = open(log.file);
  ASSERT_EQ(trace->stages().size(), log.stages);
  EXPECT_EQ(trace->stages().back().compilation, log.compilations);
  EXPECT_THAT(trace->warnings(), testing::IsEmpty());
  std::vector<int> failed;
  for (const Stage &stage : trace->stages()) {
    if (stage.failed)
      failed.push_back(stage.index);
    if (stage.verdict != Verdict::Changed || stage.index > 700)
      continue;
    const Diff diff = must(diffStage(*trace, stage.index, Extent::Unit, DiffMode::Structural));
    EXPECT_GT(diff.linesAdded + diff.linesRemoved, 0) << stage.index;
  }
  EXPECT_EQ(failed, log.failed);
  if (log.isClean)
    EXPECT_TRUE(exported(*trace) == must(readFile(realLog(log.file).value())));
}

INSTANTIATE_TEST_SUITE_P(Shared, EachRealLog, testing::Range<size_t>(0, logs.size()));

TEST_F(RealLogs, ThatHoldNoPassDumpsSayWhatTheyAre) {
  const auto message = [](std::string_view file) {
    return mustFail(ingest(realLog(file).value(), ScratchFolder() / "t.irdb")).message;
  };
  EXPECT_THAT(message("circt-debug-interleaved.log"),
              AllOf(HasSubstr("patterns, not passes"), HasSubstr("--mlir-disable-threading")));
  EXPECT_THAT(message("tsc-windows-2021-debug.log"),
              AllOf(HasSubstr("patterns, not passes"), Not(HasSubstr("threads"))));
  EXPECT_THAT(message("nvgpu-opaque-pointers-review.txt"), HasSubstr("--mlir-print-ir-after-all"));
}

TEST_F(RealLogs, TritonsSnapshotsBelongToThePipeliner) {
  const auto trace = open("triton-sm90-gemm.log");
  const auto pipeliner = std::ranges::find(trace->stages(), "tritongpu-pipeline", &Stage::argument);
  ASSERT_NE(pipeliner, trace->stages().end());
  EXPECT_THAT(must(trace->outputOf(pipeliner->index)),
              AllOf(HasSubstr("LowerLoops"), HasSubstr("ExpandLoops")));
}

TEST_F(RealLogs, ACrashKeepsItsAssertionAndFrames) {
  const Diagnostic crash = must(open("tilelang-ascend-stacktrace.log")->diagnostics()).back();
  EXPECT_EQ(crash.stage, 48);
  EXPECT_THAT(crash.message, HasSubstr("Assertion"));
  EXPECT_THAT(crash.text, HasSubstr("\n28 "));
}

TEST_F(RealLogs, TypedIrWithSyntaxErrorsOpensAndDiffs) {
  const auto trace = open("tensorrt-executor.mlir");
  EXPECT_THAT(trace->warnings(),
              AllOf(Not(testing::IsEmpty()), testing::Each(testing::Field(&Warning::line, 20))));
  std::string edited = exported(*trace);
  edited.replace(edited.find("constant 1"), 10, "constant 2");
  const Diff diff = must(diffStages(*trace, 1, *traceOf(edited), 1, DiffMode::Structural));
  EXPECT_EQ(std::pair(diff.linesRemoved, diff.linesAdded), std::pair(1, 1));
}

} // namespace
} // namespace irscope::test
