#include "tests/replay/bisect/Answer.h"
#include "tests/replay/bisect/Pipelines.h"

#include <algorithm>

namespace irscope::test {
namespace {

struct Fault {
  std::string pipeline;
  std::string kind;
  Planting planting;
  std::string status = "differs";
};

const Fault faults[] = {
    {"Linalg", "TransposedOperand", {0, R"(-> \(d2, d1\))", "-> (d1, d2)"}},
    {"Linalg", "WrongInitialValue", {1, R"(constant 0\.0+e\+00)", "constant 1.0e-02"}},
    {"Linalg", "DroppedFill", {2, R"(memref\.store %cst, .*)", ""}},
    {"Linalg", "ShortReduction", {2, R"((scf\.for %\w+ = )%c0)", "$1%c1"}},
    {"Linalg", "GuardOffByOne", {3, R"(cmpi ult((.*\n){1,3}.*load %arg2))", "cmpi ule$1"}, "fault"},
    {"Linalg", "WrongThreadDimension", {4, R"(gpu\.thread_id +y)", "gpu.thread_id x"}},
    {"Gpu", "DroppedBarrier", {0, R"(gpu\.barrier.*)", ""}, "fault"},
    {"Gpu",
     "EndlessLoop",
     {2, R"(llvm\.icmp "slt" (%\w+), %\w+)", R"(llvm.icmp "sle" $1, $1)"},
     "timeout"},
    {"Gpu", "WrongLoopBound", {1, "constant 3 : index", "constant 4 : index"}},
    {"Gpu", "WrongOperatorInNvvm", {2, R"(llvm\.add (%\w+, %\w+ : i32))", "llvm.xor $1"}},
    {"Gpu", "WrongOperatorInPtx", {3, R"(mul\.lo\.s32)", "mul.hi.s32"}},
    {"Iree", "WrongOperatorInFlow", {0, R"(arith\.mulf)", "arith.addf"}},
    {"Iree", "WrongInitialValueInStream", {1, R"(constant 0\.0+e\+00)", "constant 1.0"}},
    {"Iree", "DroppedStore", {2, R"(iree_codegen\.store_to_buffer .*)", ""}},
    {"Iree", "DroppedBarrier", {3, R"(gpu\.barrier.*(\n.*delinearize))", "$1"}, "fault"},
    {"IreeToPtx", "WrongOperatorInLlvm", {0, R"(llvm\.fadd)", "llvm.fmul"}},
    {"LlvmFunctions", "WrongStride", {1, R"((add nsw i32 %[\w.]+), 32)", "$1, 33"}},
    {"LlvmFunctions", "WrongOperatorInLoop", {3, "fadd contract", "fsub contract"}},
    {"LlvmFunctions", "WrongMask", {2, R"((and i32 %\w+), 31)", "$1, 15"}},
    {"LlvmFunctions", "DroppedBarrier", {4, R"(call void @llvm\.nvvm\.barrier.*)", ""}, "fault"},
    {"LlvmFunctions",
     "SwappedOperands",
     {4, R"((fsub contract float) (%\w+), (%\w+))", "$1 $3, $2"}},
    {"LlvmModules", "WrongConstant", {1, R"(3\.000000e\+00)", "3.0078125"}},
    {"LlvmModules", "WrongLoopBound", {3, R"(icmp slt (.*\n.*!llvm\.loop))", "icmp sle $1"}},
    {"LlvmModules",
     "WrongElementSize",
     {2, R"((getelementptr inbounds nuw) float(, ptr %1,))", "$1 double$2"},
     "fault"},
};

const Pipeline &pipelineNamed(const std::string &name) {
  return *std::ranges::find(pipelines(), name, &Pipeline::name);
}

constexpr const char *noIree = "IREE is not installed; scripts/setup-producers installs it";

class PlantedFault : public testing::TestWithParam<Fault> {};

TEST_P(PlantedFault, IsLaidOnItsStage) {
  const Fault &fault = GetParam();
  const Pipeline &pipeline = pipelineNamed(fault.pipeline);
  if (!isInstalled(pipeline))
    GTEST_SKIP() << noIree;
  const ScratchFolder folder;
  const MadeLog log = makeLog(pipeline, fault.planting, folder);
  const Answer answer(log.path, pipeline.options);
  ASSERT_EQ(answer.verdict(), fmt::format("culprit {}", log.plantedStage)) << answer.summary();
  EXPECT_EQ(answer.report.at("culprit").at("status"), fault.status);
  EXPECT_EQ(answer.status, 1);
}

INSTANTIATE_TEST_SUITE_P(Bisect, PlantedFault, testing::ValuesIn(faults),
                         [](const auto &each) { return each.param.pipeline + each.param.kind; });

class SoundLog : public testing::TestWithParam<Pipeline> {};

TEST_P(SoundLog, HasNoCulprit) {
  const Pipeline &pipeline = GetParam();
  if (!isInstalled(pipeline))
    GTEST_SKIP() << noIree;
  const ScratchFolder folder;
  const Answer answer(makeLog(pipeline, {}, folder).path, pipeline.options);
  EXPECT_EQ(answer.verdict(), "partial") << answer.summary();
  EXPECT_EQ(answer.status, 3);
  EXPECT_THAT(answer.unchecked(), Contains(testing::ContainsRegex("^1(-[0-9]+)? unseen-input")));
  EXPECT_EQ(answer.statuses().back(), "ok");
  EXPECT_TRUE(answer.report.at("passing").empty());
}

INSTANTIATE_TEST_SUITE_P(Bisect, SoundLog, testing::ValuesIn(pipelines()),
                         [](const auto &each) { return each.param.name; });

} // namespace
} // namespace irscope::test
