// Clusters, mbarriers, tensor maps and tensor memory: each fault beside the correct code that
// resembles it.

#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

struct Row {
  std::string body;
  /// Part of the fault; empty for correct code.
  const char *fault = "";
};

/// A cluster of two blocks of 64 threads. %p1 holds in the first warp of each, %p2 in its first
/// thread, and %p3 in the second block. %r4 is the address of `words` in the other block.
Job jobOf(const std::string &body) {
  const std::string ptx = kernelAround(
      R"(mov.u32 %r2, %tid.x; setp.lt.u32 %p1, %r2, 32; setp.eq.u32 %p2, %r2, 0;
         mov.u32 %r3, %cluster_ctarank; setp.eq.u32 %p3, %r3, 1;
         xor.b32 %r3, %r3, 1; mapa.shared::cluster.u32 %r4, words, %r3;)" +
          body,
      ".shared .align 128 .b32 words[1024]; .shared .align 8 .b64 gate; .shared .b32 flags[2];"
      ".global .align 128 .b8 map[128];",
      {"sm_100a", "8.6"});
  const Array words = ints(std::vector<int32_t>(1024));
  return kernelJob(ptx, {2, 64, 0, "kernel", 2}, words, words);
}

void expectAll(const std::vector<Row> &rows) {
  for (const Row &row : rows) {
    SCOPED_TRACE(row.body);
    const Error error =
        runJob(jobOf(row.body), *makeCpuDevice()).error.value_or(Error{ErrorKind::Fault, ""});
    EXPECT_EQ(error.kind, ErrorKind::Fault);
    EXPECT_EQ(error.message.empty(), *row.fault == '\0') << error.message;
    EXPECT_THAT(error.message, HasSubstr(row.fault));
  }
}

std::string syncCluster() {
  return "barrier.cluster.arrive; barrier.cluster.wait;";
}

std::string openGate(int count) {
  return fmt::format("@%p2 mbarrier.init.shared.b64 [gate], {}; bar.sync 0;", count);
}

std::string passGate() {
  return "{ again: mbarrier.try_wait.parity.shared.b64 %p0, [gate], 0; @!%p0 bra again; }";
}

TEST(ClusterChecks, OnlyTheClustersBarrierOrdersItsBlocks) {
  const std::string write = "@%p2 st.shared.u32 [words], %t;";
  const std::string read = "ld.shared::cluster.u32 %r5, [%r4];";
  expectAll({
      {write + syncCluster() + read + syncCluster()},
      {write + "bar.sync 0;" + read + syncCluster(), "of the cluster's block"},
      {write + syncCluster() + read, "may exit too soon"},
      {write + syncCluster() + "ld.shared.u32 %r5, [%r4];" + syncCluster(), "out of bounds"},
      {"@%p3 ret;" + syncCluster()},
      {"barrier.cluster.wait;", "the cluster's barrier can never complete"},
      {"barrier.cluster.arrive; barrier.cluster.arrive;", "without a wait between"},
  });
}

TEST(ClusterChecks, AClusterMustDivideTheGrid) {
  EXPECT_THAT(failureOf(jobAround("", {3, 32, 0, "kernel", 2})),
              HasSubstr("does not divide the grid"));
}

TEST(OrderOfFlags, IsKeptForEachAddress) {
  const auto handOver = [](const char *polled) {
    return fmt::format(R"(@%p2 st.shared.v2.u32 [flags], {{0, 1}}; bar.sync 0;
        @%p2 st.shared.u32 [words], 5; @%p2 st.volatile.shared.u32 [flags], 1; @%p1 ret;
        poll: ld.volatile.shared.u32 %r5, [{}]; setp.eq.u32 %p0, %r5, 0; @%p0 bra poll;
        ld.shared.u32 %r5, [words];)",
                       polled);
  };
  expectAll({{handOver("flags")}, {handOver("flags+4"), "shared-memory race"}});
}

TEST(MemoryBarrierChecks, FollowItsLife) {
  const std::string arrive = "mbarrier.arrive.shared.b64 _, [gate];";
  expectAll({
      {openGate(64) + arrive + passGate()},
      {"mbarrier.init.shared.b64 [gate], 64; bar.sync 0;" + arrive + passGate()},
      {"mbarrier.init.shared.b64 [gate], 64;" + arrive + passGate(), "race"},
      {"@%p2 mbarrier.init.shared.b64 [gate], 1;" + passGate(), "race"},
      {arrive, "no `mbarrier.init` has come before"},
      {openGate(0), "counts 1 to"},
      {openGate(65) + arrive + passGate(), "has 64 of the 65 arrivals"},
      {openGate(1) + "@%p2 mbarrier.arrive.shared.b64 _, [gate], 2;", "an arrival too many"},
      {openGate(64) + "@%p2 st.shared.u32 [gate+4], 0; bar.sync 0;" + arrive,
       "is gone since the write of thread (0, 0, 0)"},
      {openGate(64) + "@%p2 mbarrier.inval.shared.b64 [gate]; bar.sync 0;" + arrive,
       "`@%p2 mbarrier.inval"},
  });
}

TEST(MemoryBarrierChecks, AWaitThatGivesUpIsNoDeadlock) {
  expectAll({{openGate(1) + R"(mov.u32 %r5, 0;
      again: mbarrier.test_wait.parity.shared.b64 %p0, [gate], 0; add.u32 %r5, %r5, 1;
      setp.lt.and.u32 %p0, %r5, 1000, !%p0; @%p0 bra again;)"}});
}

TEST(BulkCopyChecks, ABlockBarrierDoesNotWaitForACopy) {
  const std::string copy = openGate(1) + R"(@%p2 mbarrier.arrive.expect_tx.shared.b64 _, [gate], 16;
      @%p2 cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [words], [%in], 16, [gate];)";
  const std::string read = "ld.shared.u32 %r5, [words];";
  expectAll({
      {copy + passGate() + read},
      {copy + "@!%p2 bra on;" + passGate() + "on: bar.sync 0;" + read},
      {copy + "bar.sync 0;" + read, "nothing orders the asynchronous write of `@%p2 cp.async.bulk"},
  });
}

TEST(BulkCopyChecks, AProxyFenceMayBeOnEitherSideOfABarrier) {
  const std::string write = "@!%p1 st.shared.v4.u32 [words], {1, 2, 3, 4};";
  const std::string fence = "fence.proxy.async;";
  const std::string copy = "@%p2 cp.async.bulk.global.shared::cta.bulk_group [%out], [words], 16;";
  expectAll({
      {write + fence + "bar.sync 0;" + copy},
      {write + "bar.sync 0;" + fence + copy},
      {fence + write + "bar.sync 0;" + copy, "missing proxy fence"},
      {write + "@%p1 " + fence + "bar.sync 0;" + copy, "missing proxy fence"},
      {write + "fence.proxy.async.global; bar.sync 0;" + copy, "missing proxy fence"},
      {copy, "unwritten shared memory"},
  });
}

TEST(TensorMapChecks, NameWhatTheHardwareRefuses) {
  const auto load = [](int box, bool fenced, const char *target, const char *coordinates) {
    return fmt::format(R"(@!%p2 ret; @%p3 ret; mov.u64 %d0, map;
        tensormap.replace.tile.global_address.global.b1024.b64 [%d0], %in;
        tensormap.replace.tile.global_dim.global.b1024.b32 [%d0], 0, 8192;
        tensormap.replace.tile.box_dim.global.b1024.b32 [%d0], 0, {0};
        tensormap.replace.tile.element_stride.global.b1024.b32 [%d0], 0, 1;
        fence.proxy.tensormap::generic.release.gpu; {1}
        mbarrier.init.shared.b64 [gate], 1; mbarrier.arrive.expect_tx.shared.b64 _, [gate], {0};
        cp.async.bulk.tensor.{4}d.shared::cta.global.mbarrier::complete_tx::bytes [{2}], [%d0, {{{3}}}], [gate];)",
                       box, fenced ? "fence.proxy.tensormap::generic.acquire.gpu [%d0], 128;" : "",
                       target, coordinates,
                       std::ranges::count(std::string_view(coordinates), ',') + 1) +
           passGate();
  };
  expectAll({
      {load(32, true, "words", "16")},
      {load(32, false, "words", "16"), "no `fence.proxy.tensormap::generic.acquire`"},
      {load(24, true, "words", "16"), "has 24 bytes"},
      {load(32, true, "words+64", "16"), "misaligned tile"},
      {load(32, true, "words", "8"), "misaligned box"},
      {load(32, true, "words", "0, 0"), "has 2 dimensions, but its tensor map has 1"},
      {load(32, true, "words", "4080"), "out of bounds, at element 1024 of argument 0"},
  });
}

TEST(TensorMemoryChecks, FollowAllocationsAndWaits) {
  const auto with = [](const std::string &body, bool frees = true) {
    return R"(@!%p1 ret; tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [flags], 32;
              ld.shared.u32 %r5, [flags];)" +
           body + (frees ? "tcgen05.dealloc.cta_group::1.sync.aligned.b32 %r5, 32;" : "");
  };
  const std::string store = "tcgen05.st.sync.aligned.32x32b.x1.b32 [%r5], {%t};";
  const std::string stored = store + "tcgen05.wait::st.sync.aligned;";
  const std::string load =
      "tcgen05.ld.sync.aligned.32x32b.x1.b32 {%r6}, [%r5]; st.u32 [%result], %r6;";
  // 64 rows and 8 columns of f16 ones, all of whose chunks are the first 128 bytes of `words`.
  const std::string product =
      R"(mov.u32 %r7, words; mad.lo.u32 %r8, %r2, 4, %r7; st.shared.u32 [%r8], 0x3c003c00;
      fence.proxy.async; @%p2 mbarrier.init.shared.b64 [gate], 1; bar.warp.sync -1; bfe.u32 %r7, %r7, 4, 14; cvt.u64.u32 %d1, %r7;
      @%p2 tcgen05.mma.cta_group::1.kind::f16 [%r5], %d1, %d1, 0x04020010, 0;
      @%p2 tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [gate];)";
  const std::string overwrite = "@%p2 st.shared.u32 [words], 0;";
  expectAll({
      {with(stored + load)},
      {with(store + load), "tensor-memory race"},
      {with(load), "unwritten tensor memory"},
      {with("", false), "without freeing the tensor memory of `tcgen05.alloc"},
      {with("tcgen05.st.sync.aligned.32x32b.x1.b32 [%r5+32], {%t};"), "column 32 is not allocated"},
      {with("tcgen05.st.sync.aligned.32x32b.x1.b32 [%r5+0x200000], {%t};"),
       "only the lanes 0 to 31"},
      {with("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [flags], 512;"),
       "no 512 of its 512 columns"},
      {with(stored + product + passGate() + load + overwrite)},
      {with(store + product + passGate() + load), "asynchronous write of `tcgen05.st"},
      {with(stored + product + load), "asynchronous write of `@%p2 tcgen05.mma"},
      {with(stored + product + overwrite), "asynchronous read of `@%p2 tcgen05.mma"},
  });
}

TEST(Lockstep, RunsARacyKernelAsAGpuMostlyWould) {
  Job job = jobAround(R"(mov.u32 %r3, words; mad.lo.u32 %r4, %t, 4, %r3; st.shared.u32 [%r4], %t;
                         xor.b32 %r4, %r4, 128; ld.shared.u32 %r5, [%r4]; st.u32 [%result], %r5;)",
                      {1, 64}, ".shared .align 256 .b32 words[64];");
  EXPECT_THAT(failureOf(job), HasSubstr("race"));
  job.control.schedule = Schedule::Lockstep;
  const std::vector<double> out = outputOf(job);
  for (unsigned thread = 0; thread < 64; ++thread)
    EXPECT_EQ(out[thread], thread ^ 32);
}

} // namespace
} // namespace irscope::test
