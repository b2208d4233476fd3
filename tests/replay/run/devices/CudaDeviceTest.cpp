#include "replay/run/devices/Devices.h"
#include "replay/run/host/RunJob.h"
#include "tests/replay/run/support/KernelCases.h"
#include "tests/replay/run/support/Kernels.h"
#include "tests/replay/run/support/StandIn.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"

#include <dlfcn.h>
#include <gmock/gmock.h>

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
    unsetenv("STAND_IN_ARCHITECTURE");
    unsetenv("STAND_IN_MEMORY_BYTES");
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

TEST_F(CudaDevice, HandsHopperInstructionsToTheDriver) {
  setenv("STAND_IN_ARCHITECTURE", "90", 1);
  const std::string ptx =
      withReplaced(kernelAround("wgmma.fence.sync.aligned;"), "sm_80", "sm_90a");
  // Only the stand-in's own compiler, which is the emulator, objects.
  EXPECT_THAT(run(accumulateJob({}, ptx)).error.value().message,
              HasSubstr("stand-in JIT: the emulator lacks the instruction `wgmma"));
}

/// Copies the map of argument 0, as a 2x3x4 f32 memref with this row stride, to argument 1.
Job tensorMapJob(int rowStride) {
  HostCode host;
  const Value data = host.argumentSlot(0);
  const Value memref = host.words({data, data, 0, 2, 3, 4, 32, rowStride, 1});
  const Value map = host.call("mgpuTensorMapEncodeTiledMemref",
                              {3, memref, 7, 0, 2, 0, 0, host.words({1, 2, 4})});
  host.call("mgpuMemcpy", {host.argumentSlot(2), map, 48, 1});
  return host.job({ints(std::vector(64, 0)), ints(std::vector(12, 0))});
}

TEST_F(CudaDevice, EncodesTensorMapsFromTheInnermostDimension) {
  EXPECT_EQ(run(tensorMapJob(8)).error.value().kind, ErrorKind::Unsupported);
  setenv("STAND_IN_ARCHITECTURE", "90", 1);
  const Outcome outcome = run(tensorMapJob(8));
  ASSERT_FALSE(outcome.error) << outcome.error->message;
  EXPECT_THAT(valuesOf(outcome.arguments.at(1).value()),
              ElementsAre(7, 2, 0, 4, 4, 0, 3, 2, 32, 2, 1, 128));
  EXPECT_THAT(runJob(tensorMapJob(8), *must(openDevice("cpu"))).error.value().message,
              HasSubstr("has no TMA"));
  EXPECT_EQ(run(tensorMapJob(5)).error.value().kind, ErrorKind::Fault);
}

TEST_F(CudaDevice, LaunchesClustersWhichTheEmulatorRefuses) {
  const auto job = [](int clusterBlocks) {
    return kernelJob(kernelAround("st.u32 [%result], %t;"),
                     {.blocks = 4, .clusterBlocks = clusterBlocks}, ints({0}), ints({9, 9, 9, 9}));
  };
  EXPECT_THAT(run(job(2)).error.value().message, HasSubstr("has no clusters"));
  setenv("STAND_IN_ARCHITECTURE", "90", 1);
  EXPECT_THAT(valuesOf(run(job(2)).arguments.at(1).value()), ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(run(job(3)).error.value().kind, ErrorKind::Fault);
  EXPECT_THAT(runJob(job(2), *must(openDevice("cpu"))).error.value().message,
              HasSubstr("lacks launches in clusters"));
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
