#include "core/support/Files.h"
#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/host/RunJob.h"
#include "tests/replay/run/support/HostPtx.h"
#include "tests/replay/run/support/KernelCases.h"
#include "tests/replay/run/support/Kernels.h"
#include "tests/replay/run/support/StandIn.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

#include <cmath>
#include <sstream>

namespace irscope::test {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::ContainsRegex;
using testing::HasSubstr;

std::string program() {
  return buildPath("bin/irscope-run");
}

Outcome outcomeOf(const Finished &finished) {
  EXPECT_EQ(finished.status, 0) << finished.err;
  return must(decodeOutcome(finished.out));
}

std::string printingJob() {
  HostCode host;
  host.call("puts", {host.string("before")});
  host.launch({}, {host.argumentSlot(0), 0});
  host.call("puts", {host.string("after")});
  return encodeJob(host.job({ints({5})}, kernelPtx("printf")));
}

TEST(RunProgram, TurnsAJobIntoAnOutcome) {
  const Outcome outcome = outcomeOf(runProgram({program(), "--device", "cpu"}, printingJob()));
  EXPECT_EQ(outcome.device, "cpu");
  EXPECT_EQ(outcome.printed, "before\n0: 5\nafter\n");
}

TEST(RunProgram, ErrorsTravelInTheOutcome) {
  EXPECT_EQ(outcomeOf(runProgram({program()}, "no job")).error.value().kind, ErrorKind::BadInput);

  const Outcome outcome = outcomeOf(
      runWithStandIn({"STAND_IN_ARCHITECTURE=0", program(), "--device=cuda"}, printingJob()));
  EXPECT_EQ(outcome.error.value().kind, ErrorKind::Environment);
  EXPECT_EQ(outcome.device, "");
}

TEST(RunProgram, ABundleWithNoKernelNeedsNoGpu) {
  HostCode host;
  host.call("puts", {host.string("alone")});
  const std::string job = encodeJob(host.job());
  for (const char *card : {"STAND_IN_ARCHITECTURE=0", "STAND_IN_ARCHITECTURE=90"})
    for (const char *device : {"--device=auto", "--device=cuda"}) {
      const Outcome outcome = outcomeOf(runWithStandIn({card, program(), device}, job));
      EXPECT_EQ(outcome.device, "cpu");
      EXPECT_EQ(outcome.printed, "alone\n");
    }
  EXPECT_EQ(outcomeOf(runProgram({program(), "--device=tpu"}, job)).error.value().kind,
            ErrorKind::BadInput);
}

TEST(RunProgram, RefusesBadUsage) {
  EXPECT_EQ(runProgram({program(), "--fast"}).status, 2);
  EXPECT_EQ(runProgram({program(), "check"}).status, 2);
  const ScratchFolder empty;
  EXPECT_THAT(runProgram({program(), "check", empty.path()}).err, HasSubstr("no .job file"));
}

TEST(RunProgram, NeedsOnlyTheCLibrary) {
  const Finished listed = runProgram({"ldd", program()});
  ASSERT_EQ(listed.status, 0);
  std::istringstream lines(listed.out);
  for (std::string line; std::getline(lines, line);)
    EXPECT_THAT(line, AnyOf(HasSubstr("libc.so"), HasSubstr("libm.so"), HasSubstr("linux")));
}

TEST(RunProgram, ListsDevicesWithTheReasonForAMissingOne) {
  const Finished listed = runWithStandIn({"STAND_IN_ARCHITECTURE=0", program(), "devices"});
  EXPECT_THAT(listed.out, testing::StartsWith(R"({"devices":[{"name":"cuda","available":false,)"));
  EXPECT_THAT(listed.out, AnyOf(HasSubstr("CUDA_ERROR_NO_DEVICE"), HasSubstr("left out")));
  EXPECT_THAT(listed.out, HasSubstr(R"({"name":"cpu","available":true,"description":"PTX emu)"));
}

using RunProgramOnCuda = NeedsCuda;

TEST_F(RunProgramOnCuda, WhatTheDriverPrintsStaysOutOfTheStream) {
  const Outcome outcome = outcomeOf(runWithStandIn({program()}, printingJob()));
  EXPECT_EQ(outcome.device, "cuda");
  EXPECT_EQ(outcome.printed, "before\n0: 5\nafter\n");
}

TEST_F(RunProgramOnCuda, AKitPassesOnTheStandInAndNeverFallsBackToTheEmulator) {
  const ScratchFolder scratch;
  const std::string kit = scratch / "a kit";
  const Finished made = runProgram(
      {"env", "XDG_CACHE_HOME=" + scratch.path().string(), buildPath("tests/bin/make_gpu_kit"), kit,
       sourcePath("sample_dumps/staged.log"), sourcePath("sample_dumps/kit.txt")});
  ASSERT_EQ(made.status, 0) << made.err;

  const Finished ran = runWithStandIn({kit + "/run"});
  EXPECT_EQ(ran.status, 0) << ran.out;
  EXPECT_THAT(ran.out, ContainsRegex("staged-0[0-9]+ +1 +1.000  ok"));
  for (const char *name : {"ptx-mma", "nvgpu-mma", "llvm-histogram", "bare-ptx-matmul"})
    EXPECT_THAT(ran.out, ContainsRegex(fmt::format("{} +1 +1.000  ok", name)));
  EXPECT_THAT(ran.out, ContainsRegex("illegal-address .* ok"));
  EXPECT_THAT(ran.out, HasSubstr("cases passed on cuda: Stand-in driver"));
  EXPECT_THAT(ran.out, ContainsRegex("ptx-b128-global[ 0.]+skipped: the code is for sm_90, which"));

  const Finished withoutGpu = runWithStandIn({"STAND_IN_ARCHITECTURE=0", kit + "/run"});
  EXPECT_EQ(withoutGpu.status, 4);
  EXPECT_THAT(withoutGpu.err, HasSubstr("nothing ran"));
}

TEST_F(RunProgramOnCuda, CheckSkipsOnlyWhatIsForAnotherCard) {
  const ScratchFolder cases;
  const auto add = [&](const std::string &name, std::string_view body, PtxTarget target) {
    const Job job = kernelJob(kernelAround(body, {}, target), {}, ints({0}), ints({0}));
    cases.write(name + ".job", encodeJob(job));
    cases.write(name + ".expected", encodeOutcome(runJob(job, *makeCpuDevice())));
  };
  const auto checkOn = [&](const std::string &card) {
    return runWithStandIn({"STAND_IN_ARCHITECTURE=" + card, program(), "check", cases.path(),
                           "--device", "cuda", "--output", cases / "out"});
  };
  add("blackwell", "st.b32 [%out], 1;", {"sm_100a", "8.6"});
  add("hopper", "st.b32 [%out], 2;", {"sm_90a", "8.0"});
  const Finished onHopper = checkOn("90");
  EXPECT_EQ(onHopper.status, 0);
  EXPECT_THAT(onHopper.out, ContainsRegex("blackwell[ 0.]+skipped: the code is for sm_100a"));
  EXPECT_THAT(onHopper.out, AllOf(HasSubstr("1 of 1 cases passed"), HasSubstr("1 more skipped")));
  const Finished onAmpere = checkOn("80");
  EXPECT_EQ(onAmpere.status, 4);
  EXPECT_THAT(onAmpere.err, HasSubstr("nothing ran"));

  // What the card should run and does not is a failure, although it is unsupported too.
  add("refused", "st.b32 [%out], 3;", {});
  cases.write("refused.job",
              encodeJob(kernelJob(kernelAround("nonsense;"), {}, ints({0}), ints({0}))));
  const Finished refused = checkOn("90");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.out, ContainsRegex("refused[ 0.]+FAILED"));
}

TEST(RunProgram, AKitIsNotWrittenAmongOtherFiles) {
  const ScratchFolder folder;
  folder.write("run", "someone's script");
  EXPECT_EQ(runProgram({buildPath("tests/bin/make_gpu_kit"), folder.path()}).status, 2);
  EXPECT_EQ(must(readFile(folder / "run")), "someone's script");
}

TEST(RunProgram, CheckAllowsRoundingAndNothingMore) {
  const ScratchFolder cases;
  // The further values set the scale by which one near zero is judged.
  const auto floats = [](std::vector<float> values) {
    values.insert(values.end(), {2, -1, 0.5});
    return arrayOf(ElementType::F32, values);
  };
  const Job job = HostCode().job({floats({1, NAN, 0}), ints({1000000000})});
  const auto expecting = [&](const std::string &name, const auto &change) {
    Outcome expected = runJob(job, *makeCpuDevice());
    change(expected);
    cases.write(name + ".job", encodeJob(job));
    cases.write(name + ".expected", encodeOutcome(expected));
  };
  expecting("close", [&](Outcome &o) { o.arguments[0] = floats({1.000001F, -NAN, 1e-8F}); });
  expecting("far", [&](Outcome &o) { o.arguments[0] = floats({1.001F, NAN, 0}); });
  expecting("number", [&](Outcome &o) { o.arguments[0] = floats({1, 1, 0}); });
  expecting("infinite", [&](Outcome &o) { o.arguments[0] = floats({INFINITY, NAN, 0}); });
  expecting("integer", [&](Outcome &o) { o.arguments[1] = ints({1000000001}); });
  expecting("text", [](Outcome &o) { o.printed = "words\n"; });
  expecting("fault", [](Outcome &o) { o.error = {ErrorKind::Fault, "a fault"}; });

  const Finished checked =
      runProgram({program(), "check", cases.path(), "--device", "cpu", "--output", cases / "out"});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.out, ContainsRegex("close +0 +0.000  ok"));
  EXPECT_THAT(checked.out, HasSubstr("FAILED: arg1[0] is 1000000000, not 1000000001"));
  EXPECT_THAT(checked.out, HasSubstr("1 of 7 cases passed on cpu: PTX emulator"));
}

} // namespace
} // namespace irscope::test
