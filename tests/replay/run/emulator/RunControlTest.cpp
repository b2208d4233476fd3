// Launch sizes, step limits and schedules.

#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

using testing::Each;

constexpr uint64_t limit = 100000;

Job with(RunControl control, Job job) {
  job.control = std::move(control);
  return job;
}

void expectTimeout(Job job) {
  job.control.stepLimit = limit;
  const Outcome outcome = runJob(std::move(job), *makeCpuDevice());
  EXPECT_EQ(outcome.error.value().kind, ErrorKind::Timeout) << outcome.error->message;
  EXPECT_GT(outcome.steps, limit);
  EXPECT_LT(outcome.steps, 10 * limit);
}

TEST(RunControl, ReplacesTheSizesOfALaunch) {
  const Outcome outcome =
      runWell(with({.grid = Dim3{2, 1, 1}, .block = Dim3{3, 1, 1}, .sharedBytes = 64},
                   jobAround("mov.u32 %r2, %dynamic_smem_size; st.u32 [%result], %r2;", {1, 7})));
  EXPECT_THAT(valuesOf(*outcome.arguments[1]), ElementsAre(64, 64, 64, 64, 64, 64, 0));
  EXPECT_EQ(outcome.launches.at(0).grid, (Dim3{2, 1, 1}));
  EXPECT_EQ(outcome.launches.at(0).block, (Dim3{3, 1, 1}));
  EXPECT_EQ(outcome.launches.at(0).dynamicSharedBytes, 64);
}

TEST(Steps, CountEachTurnOfALoop) {
  const auto stepsOf = [](int turns) {
    HostCode host;
    host.beginLoop();
    host.endLoop(turns);
    return runWell(host.job()).steps;
  };
  EXPECT_EQ(stepsOf(3000) - stepsOf(1000), 3 * 2000);
}

TEST(Steps, OfHostCodeAreTheSameWhenEachBranchIsWatched) {
  HostCode host;
  host.beginLoop();
  host.endLoop(2000);
  EXPECT_EQ(runWell(with({.profiles = true}, host.job())).steps, runWell(host.job()).steps);
}

TEST(HeapMemory, IsGoneForAWarpThatHasJustUsedIt) {
  EXPECT_THAT(
      failureOf(
          jobAround(
              "call (%d0), malloc, (8); ld.u32 %r2, [%d0]; call free, (%d0); ld.u32 %r2, [%d0];",
              {},
              ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 "
              "p);"),
          ErrorKind::Fault),
      HasSubstr("invalid read"));
}

TEST(Steps, RepeatAndSufficeAsALimit) {
  const Job job =
      with({.schedule = Schedule::Forward}, jobAround("st.u32 [%result], 1;", {300, 70}));
  const uint64_t steps = runWell(job).steps;
  EXPECT_EQ(
      runWell(with({.stepLimit = steps, .schedule = Schedule::Forward, .profiles = true}, job))
          .steps,
      steps);
  EXPECT_THAT(failureOf(with({.stepLimit = steps / 2}, job), ErrorKind::Timeout),
              HasSubstr("steps"));
}

TEST(Steps, AreReportedAfterAFault) {
  const auto stepsOf = [](const std::string &body) {
    return runJob(jobAround(body + "trap;", {}), *makeCpuDevice()).steps;
  };
  EXPECT_EQ(stepsOf("add.u32 %t, %t, %t;"), stepsOf("") + 1);
}

TEST(StepLimit, EndsKernels) {
  expectTimeout(jobAround("again: bra again;", {2, 40}));
  expectTimeout(jobAround("again: bar.sync 0; bra again;", {2, 40}));
  expectTimeout(jobAround("again: ld.volatile.u32 %r2, [%in]; bra again;", {2, 1}));
  expectTimeout(with({.grid = Dim3{0x7fffffff, 65535, 65535}, .schedule = Schedule::Forward},
                     jobAround("", {})));
  expectTimeout(jobAround("call (%d0), malloc, (8000000000);", {},
                          ".extern .func (.param .b64 p) malloc(.param .b64 n);"));
}

TEST(StepLimit, EndsHostCode) {
  const auto repeating = [](const auto &write) {
    HostCode host;
    host.beginLoop();
    write(host);
    host.endLoop(2000000000);
    return host.job({ints(std::vector<int32_t>(100000))}, kernelAround(""));
  };
  expectTimeout(repeating([](HostCode &) {}));
  expectTimeout(repeating([](HostCode &host) { host.call("malloc", {int64_t{1} << 34}); }));
  expectTimeout(repeating([](HostCode &host) { host.call("malloc", {0}); }));
  expectTimeout(repeating([](HostCode &host) { host.call("puts", {host.string("on and on")}); }));
  expectTimeout(repeating([](HostCode &host) { host.launch({}, {0, 0}); }));
  expectTimeout(
      repeating([](HostCode &host) { host.call("memset", {host.argumentSlot(0), 0, 400000}); }));
}

TEST(StepLimit, CountsElementsThatTakeNoMemory) {
  for (const int64_t innerSize : {0, 1}) {
    HostCode host;
    const Value data = host.argumentSlot(0);
    host.call("printMemrefI32",
              {2, host.words({data, data, 0, int64_t{1} << 36, innerSize, 0, 0})});
    expectTimeout(host.job({ints({0})}));
  }
}

TEST(Schedule, DecidesWhichStoreWins) {
  const Job job = jobAround("st.u32 [%out], %t;", {3, 64});
  EXPECT_EQ(outputOf(with({.schedule = Schedule::Forward}, job))[0], 191);
  EXPECT_EQ(outputOf(with({.schedule = Schedule::Backward}, job))[0], 0);
}

TEST(Schedule, OrdersAtomics) {
  const Job job = jobAround("atom.add.u32 %r2, [%in], 1; st.u32 [%result], %r2;", {3, 40});
  std::vector<double> tickets(120);
  std::iota(tickets.begin(), tickets.end(), 0);
  EXPECT_EQ(outputOf(with({.schedule = Schedule::Forward}, job)), tickets);
  std::ranges::reverse(tickets);
  EXPECT_EQ(outputOf(with({.schedule = Schedule::Backward}, job)), tickets);
}

TEST(Schedule, KeepsABarrierAcrossTheGrid) {
  const char *body = R"(red.add.u32 [%in], 1;
                        wait: ld.acquire.gpu.u32 %r2, [%in]; setp.lt.u32 %p1, %r2, 800; @%p1 bra wait;
                        st.u32 [%result], %r2;)";
  for (const Schedule schedule : {Schedule::Forward, Schedule::Backward})
    EXPECT_THAT(outputOf(with({.schedule = schedule}, jobAround(body, {20, 40}))), Each(800));
}

TEST(Schedule, KeepsTheResultsOfKernelsThatCooperate) {
  for (const KernelCase &known : cooperationCases()) {
    const Job job = with({.schedule = Schedule::Backward, .profiles = true}, known.job);
    EXPECT_EQ(whatIsWrong(known, runJob(job, *makeCpuDevice())), "") << known.name;
  }
}

} // namespace
} // namespace irscope::test
