// The emulator beside what real GPUs gave. docs/internals/gpu-kit.md says how the archives are
// made.

#include "core/support/Files.h"
#include "replay/bundle/Compare.h"
#include "replay/bundle/Outputs.h"
#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/host/RunJob.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

namespace fs = std::filesystem;

/// Gives whether every bit had to be the same.
bool expectTheSame(Outcome card, Outcome emulated) {
  EXPECT_EQ(emulated.error.has_value(), card.error.has_value());
  if (card.error && emulated.error)
    EXPECT_EQ(emulated.error->kind, card.error->kind);
  EXPECT_EQ(emulated.launchCount, card.launchCount);
  EXPECT_NE(comparePrinted(card.printed, emulated.printed).agreement, Agreement::Different);

  const bool isExact = !hasCaveat(emulated.caveats, CaveatKind::Bounded);
  const std::vector<Output> wanted = takeOutputs(card);
  const std::vector<Output> found = takeOutputs(emulated);
  EXPECT_EQ(found.size(), wanted.size());
  for (size_t index = 0; index < std::min(wanted.size(), found.size()); ++index) {
    const ArrayComparison arrays = compareArrays(wanted[index].value, found[index].value);
    EXPECT_TRUE(isExact ? wanted[index].value == found[index].value
                        : arrays.agreement != Agreement::Different)
        << wanted[index].name << arrays.description;
  }
  return isExact;
}

TEST(Hardware, TheEmulatorGivesTheBitsOfAnH100ButForApproximations) {
  const ScratchFolder cases;
  ASSERT_EQ(
      runProgram({"tar", "-xf", sourcePath("tests/replay/run/kit/h100.tar.xz"), "-C", cases.path()})
          .status,
      0);
  int exact = 0;
  int approximate = 0;
  for (fs::path file : fs::directory_iterator(cases.path())) {
    if (file.extension() != ".job")
      continue;
    SCOPED_TRACE(file.stem().string());
    Job job = must(decodeJob(must(readFile(file))));
    job.control.tensorCores = 90;
    const Outcome card = must(decodeOutcome(must(readFile(file.replace_extension(".outcome")))));
    ASSERT_THAT(card.deviceDescription, testing::HasSubstr("H100"));
    ++(expectTheSame(card, runJob(std::move(job), *makeCpuDevice())) ? exact : approximate);
  }
  fmt::print("{} cases bit for bit, and {} with approximate instructions\n", exact, approximate);
  EXPECT_GT(exact, approximate);
}

} // namespace
} // namespace irscope::test
