#include "replay/run/host/Runtime.h"
#include "tests/replay/run/support/Outcomes.h"

namespace irscope::test {
namespace {

constexpr size_t largeElements = 100000;

/// The emulator, counting the copies of large buffers and the live allocations.
class CountingDevice final : public Device {
public:
  int uploads = 0;
  int downloads = 0;
  int live = 0;

  std::string_view name() const override { return cpu_->name(); }
  std::string description() const override { return cpu_->description(); }
  Caveats caveats() const override { return {{CaveatKind::StandIn, "from the device"}}; }
  Result<DeviceAddress> allocate(size_t bytes) override {
    ++live;
    return cpu_->allocate(bytes);
  }
  Result<void> release(DeviceAddress allocation) override {
    --live;
    return cpu_->release(allocation);
  }
  Result<void> upload(DeviceAddress to, std::span<const std::byte> from) override {
    uploads += from.size() >= largeElements;
    return cpu_->upload(to, from);
  }
  Result<void> download(std::span<std::byte> to, DeviceAddress from) override {
    downloads += to.size() >= largeElements;
    return cpu_->download(to, from);
  }
  Result<ModuleId> load(std::string_view ptx) override { return cpu_->load(ptx); }
  std::string takePrinted() override { return cpu_->takePrinted(); }
  Result<std::vector<std::byte>> encodeTensorMap(const TensorMapRequest &request) override {
    return cpu_->encodeTensorMap(request);
  }
  Result<LaunchReport> launch(const LaunchRequest &request) override {
    return cpu_->launch(request);
  }

private:
  std::unique_ptr<Device> cpu_ = makeCpuDevice();
};

TEST(Mirroring, HostAndKernelsSeeEachOthersWrites) {
  HostCode host;
  const Value out = host.argumentSlot(0);
  const Value step = host.call("malloc", {4});
  host.beginLoop();
  host.store(step, 0, host.add(host.load(out, 0, "u32"), 1), "u32");
  host.launch({}, {step, out});
  host.endLoop(4);
  // Each turn makes x into 2x + 1.
  const Outcome outcome = runWell(host.job({ints({2})}, kernelPtx("accumulate")));
  EXPECT_THAT(valuesOf(*outcome.arguments[0]), ElementsAre(47));
  ASSERT_EQ(outcome.launches.size(), 4);
  EXPECT_EQ(outcome.launches[3].module, "module");
  EXPECT_EQ(outcome.launches[3].kernel, "kernel");
}

TEST(Mirroring, ABufferThatTheHostLeavesAloneMovesOnceEachWay) {
  HostCode host;
  host.call("malloc", {4 * largeElements});
  host.beginLoop();
  host.launch({}, {host.argumentSlot(0), host.argumentSlot(2)});
  host.endLoop(maximumListedLaunches + 5);
  const Array large = ints(std::vector(largeElements, 1));
  Job job = host.job({large, large}, kernelPtx("accumulate"));
  job.bundle.signature.arguments[0].kind = ParameterKind::Tensor;

  CountingDevice device;
  const Outcome outcome = runWell(job, device);
  EXPECT_EQ(device.uploads, 2);
  EXPECT_EQ(device.downloads, 1);
  EXPECT_EQ(device.live, 0);
  EXPECT_FALSE(outcome.arguments[0]);
  EXPECT_EQ(outcome.arguments[1]->at(0), maximumListedLaunches + 6);
  EXPECT_EQ(outcome.launches.size(), maximumListedLaunches);
  EXPECT_EQ(outcome.launchCount, maximumListedLaunches + 5);
  EXPECT_THAT(messagesOf(outcome.caveats), ElementsAre("from the device"));
}

TEST(Mirroring, KernelsReadConstantsAndGlobals) {
  HostCode host;
  host.launch({1, 2}, {host.constant("weights"), host.argumentSlot(0)});
  host.launch({}, {host.string("\1\1\1"), host.argumentSlot(0)});
  Job job = host.job({ints({0, 1})}, kernelPtx("accumulate"));
  EXPECT_THAT(failureOf(job, ErrorKind::Unsupported), HasSubstr("global weights"));
  job.bundle.constants.push_back({"weights", ints({10, 20}).bytes});
  EXPECT_THAT(valuesOf(*runWell(job).arguments[0]), ElementsAre(10 + 0x010101, 21));
}

TEST(Mirroring, FreshMemoryIsPoisonedOnBothSides) {
  HostCode host;
  const Value out = host.argumentSlot(0);
  host.store(out, 4, host.load(host.call("malloc", {4}), 0, "u32"), "u32");
  host.launch({}, {host.call("malloc", {4}), out});
  EXPECT_THAT(valuesOf(*runWell(host.job({ints({10, 10})}, kernelPtx("accumulate"))).arguments[0]),
              ElementsAre(9, -1));
}

TEST(Mirroring, GpuMemoryIsReachedThroughTheRuntime) {
  HostCode host;
  const Value in = host.call("mgpuMemAlloc", {8, 0, 0});
  const Value out = host.call("mgpuMemAlloc", {8, 0, 0});
  host.call("mgpuMemset32", {in, 5, 2, 0});
  host.call("mgpuMemset16", {host.add(in, 4), 1, 2, 0});
  host.call("mgpuMemcpy", {out, host.argumentSlot(0), 8, 0});
  host.launch({1, 2}, {in, out});
  host.call("mgpuMemcpy", {host.argumentSlot(0), out, 8, 0});
  host.call("mgpuMemFree", {in, 0});
  EXPECT_THAT(valuesOf(*runWell(host.job({ints({1, 2})}, kernelPtx("accumulate"))).arguments[0]),
              ElementsAre(6, 0x10003));
}

TEST(Mirroring, OnlyHostSharedGpuMemoryIsInTheHostsReach) {
  for (const int hostShared : {0, 1}) {
    HostCode host;
    const Value memory = host.call("mgpuMemAlloc", {8, 0, hostShared});
    host.store(memory, 0, 42);
    host.call("printI64", {host.load(memory, 0)});
    if (hostShared)
      EXPECT_EQ(runWell(host.job()).printed, "42");
    else
      EXPECT_THAT(failureOf(host.job()), HasSubstr("writes memory from gpu.alloc"));
  }
}

TEST(Mirroring, MisuseOfMemoryIsAFault) {
  using Misuse = void (*)(HostCode &, const Value &block);
  const std::vector<std::pair<const char *, Misuse>> misuses{
      {"freed already", [](HostCode &h, const Value &b) { h.call("free", {h.add(b, 8)}); }},
      {"freed already",
       [](HostCode &h, const Value &b) { h.call("free", {b}), h.call("free", {b}); }},
      {"freed",
       [](HostCode &h, const Value &b) { h.load(b, 0), h.call("free", {b}), h.load(b, 0); }},
      {"byte 16 of a heap allocation", [](HostCode &h, const Value &b) { h.store(b, 16, 1); }},
      {"out of bounds", [](HostCode &h, const Value &b) { h.call("memset", {b, 0, 17}); }},
      {"out of bounds", [](HostCode &h, const Value &b) { h.call("memset", {b, 0, -1}); }},
      {"out of bounds", [](HostCode &h, const Value &b) { h.call("puts", {b}); }},
      {"stack", [](HostCode &h, const Value &) { h.call("memset", {h.words({0}), 0, 1LL << 40}); }},
      {"to gpu.dealloc", [](HostCode &h, const Value &b) { h.call("mgpuMemFree", {b, 0}); }},
      {"argument 0 to free",
       [](HostCode &h, const Value &) { h.call("free", {h.argumentSlot(0)}); }},
      {"asks for -4 bytes", [](HostCode &h, const Value &) { h.call("malloc", {-4}); }},
      {"asks for", [](HostCode &h, const Value &) { h.call("calloc", {1LL << 32, 1LL << 32}); }},
      {"aligned to 3", [](HostCode &h, const Value &) { h.call("aligned_alloc", {3, 9}); }},
  };
  for (const auto &[message, misuse] : misuses) {
    HostCode host;
    misuse(host, host.call("malloc", {16}));
    EXPECT_THAT(failureOf(host.job({ints({0})})), HasSubstr(message));
  }
}

TEST(Mirroring, KernelsCannotSeeTheHostsStack) {
  HostCode host;
  host.call("puts", {host.string("before")});
  host.launch({}, {host.words({1}), host.argumentSlot(0)});
  const Outcome outcome = runJob(host.job({ints({0})}, kernelPtx("accumulate")), *makeCpuDevice());
  EXPECT_EQ(outcome.error.value().kind, ErrorKind::Fault);
  EXPECT_THAT(outcome.error->message, HasSubstr("launch 1, from module module"));
  EXPECT_EQ(outcome.printed, "before\n");
}

} // namespace
} // namespace irscope::test
