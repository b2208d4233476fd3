#include "replay/run/devices/Devices.h"
#include "replay/run/host/RunJob.h"
#include "tests/replay/run/support/CudaToolkit.h"
#include "tests/replay/run/support/KernelCases.h"
#include "tests/replay/run/support/Kernels.h"
#include "tests/replay/run/support/StandIn.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <numeric>

namespace irscope::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

Job accumulateJob(const LaunchShape &shape, const std::string &ptx = kernelPtx("accumulate")) {
  return kernelJob(ptx, shape, ints({3}), ints({4}));
}

std::string withReplaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

class CudaDevice : public NeedsCuda {
protected:
  void SetUp() override {
    NeedsCuda::SetUp();
    if (IsSkipped())
      return;
    // Once loaded, it answers to the name libcuda.so.1, even on a machine with a real driver.
    ASSERT_TRUE(dlopen((buildPath(standInFolder) / "libcuda.so.1").c_str(), RTLD_NOW)) << dlerror();
    TearDown();
  }

  void TearDown() override {
    for (const char *name :
         {"STAND_IN_ARCHITECTURE", "STAND_IN_MEMORY_BYTES", "STAND_IN_RELEASE", "STAND_IN_LIMIT_0",
          "STAND_IN_LIMIT_1", "STAND_IN_LIMIT_2", "CUDA_ROOT"})
      unsetenv(name);
  }

  static Outcome run(Job job) { return runJob(std::move(job), *must(openDevice("cuda"))); }
};

TEST(Devices, AnUnknownNameIsBadInput) {
  EXPECT_EQ(mustFail(openDevice("tpu")).kind, ErrorKind::BadInput);
}

TEST_F(CudaDevice, AgreesWithTheReferencesDespiteItsWarmUps) {
  for (const KernelCase &known : deviceCases())
    EXPECT_EQ(whatIsWrong(known, run(known.job)), "") << known.name;
}

TEST_F(CudaDevice, AutoTakesAGpuAndNamesIt) {
  const auto device = must(openDevice("auto"));
  EXPECT_EQ(device->name(), "cuda");
  EXPECT_EQ(device->description(), "Stand-in driver on the PTX emulator, not a GPU (sm_86)");
}

TEST_F(CudaDevice, WithoutAGpuOnlyAutoFallsBack) {
  setenv("STAND_IN_ARCHITECTURE", "0", 1);
  EXPECT_EQ(must(openDevice("auto"))->name(), "cpu");
  const Error error = mustFail(openDevice("cuda"));
  EXPECT_EQ(error.kind, ErrorKind::Environment);
  EXPECT_THAT(error.message, HasSubstr("CUDA_ERROR_NO_DEVICE (stand-in: no card)"));
}

TEST_F(CudaDevice, RunsOnlyTargetsThatTheGpuHas) {
  struct Row {
    const char *gpu;
    const char *target;
    bool runs;
  };
  for (const auto &[gpu, target, runs] :
       {Row{"75", "sm_80", false}, Row{"80", "sm_80", true}, Row{"120", "sm_80", true},
        Row{"89", "sm_90a", false}, Row{"90", "sm_90a", true}, Row{"100", "sm_90a", false},
        Row{"103", "sm_100f", true}, Row{"120", "sm_100f", false}, Row{"100", "sm_103f", false}}) {
    SCOPED_TRACE(fmt::format("{} on {}", target, gpu));
    setenv("STAND_IN_ARCHITECTURE", gpu, 1);
    const auto loaded =
        must(openDevice("cuda"))->load(withReplaced(kernelPtx("accumulate"), "sm_80", target));
    ASSERT_EQ(loaded.has_value(), runs);
    if (runs)
      continue;
    EXPECT_EQ(loaded.error().kind, ErrorKind::Unsupported);
    EXPECT_THAT(loaded.error().message, AllOf(HasSubstr(target), HasSubstr(gpu)));
  }
}

TEST_F(CudaDevice, FreshMemoryIsPoisonedAndNeverNull) {
  const auto device = must(openDevice("cuda"));
  EXPECT_NE(must(device->allocate(0)), 0);
  std::vector<std::byte> bytes(100);
  must(device->download(bytes, must(device->allocate(bytes.size()))));
  EXPECT_THAT(bytes, Each(poisonByte));
}

TEST_F(CudaDevice, ChecksParametersAgainstThePtx) {
  const auto device = must(openDevice("cuda"));
  LaunchRequest request{must(device->load(kernelPtx("accumulate"))), "kernel"};
  request.parameters.emplace_back(8);
  EXPECT_THAT(mustFail(device->launch(request)).message, HasSubstr("takes 2 parameters"));
  request.parameters.emplace_back(4);
  EXPECT_THAT(mustFail(device->launch(request)).message, HasSubstr("has 8 bytes, but is given 4"));
  request.kernel = "other";
  EXPECT_THAT(mustFail(device->launch(request)).message, HasSubstr("no kernel other"));
}

TEST_F(CudaDevice, NoWarmUpRepeatsAWriteToTheKernelsHeap) {
  const std::string ptx = R"(.version 8.0
    .target sm_80
    .address_size 64
    .extern .func (.param .b64 memory) malloc(.param .b64 bytes);
    .entry make(.param .u64 cell) {
      .reg .b64 %d<2>; .param .b64 bytes; .param .b64 memory;
      st.param.b64 [bytes], 8; call (memory), malloc, (bytes);
      ld.param.b64 %d0, [memory]; ld.param.u64 %d1, [cell];
      st.u64 [%d0], 0; st.u64 [%d1], %d0; ret;
    }
    .entry count(.param .u64 cell) {
      .reg .b64 %d<3>;
      ld.param.u64 %d1, [cell]; ld.u64 %d0, [%d1];
      atom.add.u64 %d2, [%d0], 1; st.u64 [%d1], %d2; ret;
    })";
  const auto device = must(openDevice("cuda"));
  const ModuleId module = must(device->load(ptx));
  const DeviceAddress cell = must(device->allocate(8));
  const auto pointer = std::as_bytes(std::span(&cell, 1));
  for (const char *kernel : {"make", "count"})
    must(device->launch(
        {.module = module, .kernel = kernel, .parameters = {{pointer.begin(), pointer.end()}}}));
  std::vector<std::byte> earlierCount(8);
  must(device->download(earlierCount, cell));
  EXPECT_THAT(earlierCount, Each(std::byte{0}));
}

TEST_F(CudaDevice, TimesTheRunAfterTheWarmUp) {
  // The stand-in's clock charges 101 ms for the first launch and 1 ms for any other.
  EXPECT_EQ(run(accumulateJob({})).launches.at(0).milliseconds, 1);
}

TEST_F(CudaDevice, SkipsTheWarmUpWhereMemoryIsShort) {
  setenv("STAND_IN_MEMORY_BYTES", "6000", 1);
  Job job = accumulateJob({});
  job.bundle.signature.arguments[0].shape = {1000};
  job.arguments[0] = ints(std::vector(1000, 3));
  const Outcome outcome = run(job);
  EXPECT_THAT(valuesOf(outcome.arguments.at(1).value()), ElementsAre(7));
  EXPECT_EQ(outcome.launches.at(0).milliseconds, 101);
}

TEST_F(CudaDevice, AFullGpuIsNotTheProgramsFault) {
  setenv("STAND_IN_MEMORY_BYTES", "2", 1);
  const Error error = run(accumulateJob({})).error.value();
  EXPECT_EQ(error.kind, ErrorKind::Environment);
  EXPECT_THAT(error.message, HasSubstr("CUDA_ERROR_OUT_OF_MEMORY"));
}

TEST_F(CudaDevice, ALaunchBeyondTheLimitsIsAFault) {
  const Error shared = run(accumulateJob({1, 1, 200000})).error.value();
  EXPECT_EQ(shared.kind, ErrorKind::Fault);
  EXPECT_THAT(shared.message, AllOf(HasSubstr("200000"), HasSubstr("101376")));

  const Error block = run(accumulateJob({1, 2048})).error.value();
  EXPECT_EQ(block.kind, ErrorKind::Fault);
  EXPECT_THAT(block.message, AllOf(HasSubstr("2048x1x1"), HasSubstr("CUDA_ERROR_INVALID_VALUE")));
}

TEST_F(CudaDevice, ReportsTheJitLog) {
  const std::string ptx = withReplaced(kernelPtx("accumulate"), "add.u32", "frob.u32");
  const Error error = run(accumulateJob({}, ptx)).error.value();
  EXPECT_EQ(error.kind, ErrorKind::Unsupported);
  EXPECT_THAT(error.message, AllOf(HasSubstr("CUDA_ERROR_INVALID_PTX"), HasSubstr("stand-in JIT"),
                                   HasSubstr("frob")));
}

Job jobOfVersion87() {
  return kernelJob(kernelAround("st.u32 [%result], 7;", {}, {"sm_80", "8.7"}), {}, ints({0}),
                   ints({0}));
}

TEST_F(CudaDevice, AnInstalledPtxasServesWhereTheDriverIsTooOld) {
  setenv("STAND_IN_RELEASE", "12040", 1);
  const ScratchFolder toolkit;
  setenv("CUDA_ROOT", toolkit.path().c_str(), 1);
  const Error refusal = run(jobOfVersion87()).error.value();
  EXPECT_EQ(refusal.kind, ErrorKind::Unsupported);
  EXPECT_THAT(
      refusal.message,
      HasSubstr("PTX 8.7, which needs a driver for CUDA 12.8 or later, and this one is for 12.4"));

  // The stand-in cannot run a cubin, so this one makes PTX that it takes.
  create_directory(toolkit / "bin");
  permissions(
      toolkit.write("bin/ptxas", "#!/bin/sh\n[ $1 = -arch=sm_86 ] && sed s/8.7/8.0/ $2 >$4\n"),
      std::filesystem::perms::owner_all);
  EXPECT_THAT(valuesOf(run(jobOfVersion87()).arguments.at(1).value()), ElementsAre(7));

  // A real one makes a cubin, even of PTX that states a later version than it needs.
  setenv("CUDA_ROOT", toolkitPrograms().parent_path().c_str(), 1);
  Job later = jobOfVersion87();
  later.bundle.modules[0].ptx = withReplaced(later.bundle.modules[0].ptx, "8.7", "9.9");
  EXPECT_THAT(
      run(later).error.value().message,
      HasSubstr("ptxas does not help: loading the cubin failed with CUDA_ERROR_INVALID_IMAGE"));
}

TEST_F(CudaDevice, RaisesOnlyTheLimitsThatAModuleNeeds) {
  const auto limit = [](int which) -> size_t {
    const char *bytes = std::getenv(fmt::format("STAND_IN_LIMIT_{}", which).c_str());
    return bytes ? std::stoull(bytes) : 0;
  };
  const auto runWith = [](std::string_view body, std::string_view declarations) {
    return run(kernelJob(kernelAround(body, declarations), {}, ints({0}), ints({0})));
  };
  // cuda.h numbers them: the stack, the buffer of printf, the heap.
  runWith("call f;", ".func g() { ret; }\n.func f() { call g; ret; }");
  EXPECT_EQ(limit(0) + limit(1) + limit(2), 0);
  runWith("", ".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);\n"
              ".extern .func (.param .b64 r) malloc(.param .b64 a);\n.func f() { call f; ret; }");
  EXPECT_THAT((std::array{limit(0), limit(1), limit(2)}),
              ElementsAre(512 << 10, 64 << 20, 1 << 30));

  // Its 1,024 threads have room for 64 KiB each.
  setenv("STAND_IN_MEMORY_BYTES", std::to_string(100 << 20).c_str(), 1);
  EXPECT_THAT(runWith("call f;", ".func f() { call f; ret; }").error.value().message,
              HasSubstr("a stack for each thread of 32 KiB"));
}

/// Copies the second row of argument 0, a 3x4 i32 memref with this row stride, to argument 1.
Job tensorMapJob(int rowStride) {
  HostCode host;
  const Value data = host.argumentSlot(0);
  const Value map = host.call(
      "mgpuTensorMapEncodeTiledMemref",
      {2, host.words({data, data, 0, 3, 4, rowStride, 1}), 3, 0, 0, 0, 0, host.words({1, 4})});
  host.launch({}, {map, host.argumentSlot(2)});
  std::vector<int> numbers(24);
  std::iota(numbers.begin(), numbers.end(), 0);
  return host.job({ints(numbers), ints({0, 0, 0, 0})},
                  kernelAround(R"(mbarrier.init.shared.b64 [done], 1;
fence.proxy.async;
mbarrier.arrive.expect_tx.shared.b64 _, [done], 16;
cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [row], [%in, {0, 1}], [done];
wait: mbarrier.try_wait.parity.shared.b64 %p0, [done], 0;
@!%p0 bra wait;
ld.shared.v4.b32 {%r0, %r1, %r2, %r3}, [row];
st.v4.b32 [%out], {%r0, %r1, %r2, %r3};)",
                               ".shared .align 128 .b32 row[4];\n.shared .b64 done;", {"sm_90"}));
}

TEST_F(CudaDevice, EncodesTensorMapsFromTheInnermostDimension) {
  EXPECT_EQ(run(tensorMapJob(8)).error.value().kind, ErrorKind::Unsupported);
  setenv("STAND_IN_ARCHITECTURE", "90", 1);
  const Outcome outcome = run(tensorMapJob(8));
  ASSERT_FALSE(outcome.error) << outcome.error->message;
  EXPECT_THAT(valuesOf(outcome.arguments.at(1).value()), ElementsAre(8, 9, 10, 11));
  EXPECT_EQ(run(tensorMapJob(5)).error.value().kind, ErrorKind::Fault);
}

TEST_F(CudaDevice, LaunchesTheClustersOfTheHostOrOfTheKernel) {
  const std::string ptx =
      kernelAround("mov.u32 %r0, %cluster_ctarank;\nst.u32 [%result], %r0;", {}, {"sm_90"});
  const auto job = [](const std::string &code, int clusterBlocks) {
    return kernelJob(code, {.blocks = 4, .clusterBlocks = clusterBlocks}, ints({0}),
                     ints({9, 9, 9, 9}));
  };
  EXPECT_THAT(run(job(kernelAround(""), 2)).error.value().message, HasSubstr("has no clusters"));
  setenv("STAND_IN_ARCHITECTURE", "90", 1);
  for (const Job &pairs :
       {job(ptx, 2), job(withReplaced(ptx, "out) {", "out) .reqnctapercluster 2 {"), 0)})
    EXPECT_THAT(valuesOf(run(pairs).arguments.at(1).value()), ElementsAre(0, 1, 0, 1));
  EXPECT_EQ(run(job(ptx, 3)).error.value().kind, ErrorKind::Fault);
}

TEST_F(CudaDevice, AFailedAssertionIsPartOfTheFaultAndNotOfThePrintedText) {
  const std::vector<KernelCase> known = kernelCases();
  const Outcome outcome = run(std::ranges::find(known, "assert", &KernelCase::name)->job);
  EXPECT_THAT(outcome.error.value().message, HasSubstr("assertion `x` failed at x:7"));
  EXPECT_EQ(outcome.printed, "");
}

TEST_F(CudaDevice, AKernelsFaultIsReportedAndSticks) {
  const auto device = must(openDevice("cuda"));
  const Outcome outcome = runJob(accumulateJob({1, 2}), *device);
  EXPECT_EQ(outcome.error.value().kind, ErrorKind::Fault);
  EXPECT_THAT(outcome.error->message,
              HasSubstr("CUDA_ERROR_ILLEGAL_ADDRESS (stand-in: a kernel faulted)"));
  EXPECT_EQ(outcome.launches.size(), 1);
  EXPECT_FALSE(device->allocate(4));
}

} // namespace
} // namespace irscope::test
