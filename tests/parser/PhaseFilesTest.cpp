// Triton's dump and cache folders.

#include "core/query/diff/StageDiff.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

using testing::HasSubstr;

std::string phasesOf(const Trace &trace) {
  std::string phases;
  for (const Stage &stage : trace.stages())
    phases += stage.pass + ' ';
  return phases;
}

TEST(PhaseFiles, OfARealTritonOpenAsStages) {
  const std::filesystem::path python = sourcePath("build/producers/bin/python");
  if (!std::filesystem::exists(python))
    GTEST_SKIP() << "Triton is not installed; run scripts/setup-producers";
  const ScratchFolder folder;
  for (const char *kernel : {"softmax", "add"})
    ASSERT_EQ(
        runProgram({"env", "TRITON_KERNEL_DUMP=1", "TRITON_DUMP_DIR=" + (folder / "dump").string(),
                    "TRITON_CACHE_DIR=" + (folder / "cache").string(), python, "-B",
                    sourcePath("sample_dumps/programs/triton_kernels.py"), kernel})
            .status,
        0);
  EXPECT_EQ(phasesOf(*traceOfFile(folder / "dump")), "ttir ttgir llir ptx ttir ttgir llir ptx ");
  const auto trace = traceOfFile(folder / "cache");
  EXPECT_EQ(verdictsOf(*trace), "uccccucccc");
  EXPECT_EQ(compilationsOf(*trace), "1111122222");
  EXPECT_THAT(trace->warnings(), testing::IsEmpty());
  EXPECT_THAT(must(dumpedText(*trace, 5, Side::After)), HasSubstr(".entry add("));
  for (int stage = 2; stage <= 5; ++stage) {
    EXPECT_EQ(must(stageText(*trace, stage, Side::Before, Extent::Whole)),
              must(stageText(*trace, stage - 1, Side::After, Extent::Whole)));
    EXPECT_GT(must(diffStage(*trace, stage, Extent::Unit, DiffMode::Structural)).linesAdded, 0);
  }
}

TEST(PhaseFiles, ThatAreCutOrTheSameSaySo) {
  const std::string kernel = "module {\n  tt.func @k() {\n    tt.return\n  }\n}\n";
  const ScratchFolder folder;
  folder.write("k.source", kernel);
  folder.write("k.ttir", kernel);
  folder.write("k.ttgir", kernel.substr(0, 30));
  folder.write("k.llir", "define void @k() {\n  ret void\n}\n");
  folder.write("k.json", "{}");
  const auto trace = traceOfFile(folder.path());
  EXPECT_EQ(phasesOf(*trace), "source ttir ttgir llir ");
  EXPECT_EQ(verdictsOf(*trace), "unuu");
  EXPECT_THAT(trace->stages()[2].reason, HasSubstr("k.ttgir is cut short"));
}

} // namespace
} // namespace irscope::test
