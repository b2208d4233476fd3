// Sparse `wgmma` and `tcgen05.mma`. A holds ones, and row k of B holds the square of k, so a
// row of D tells which columns its metadata keeps.

#include "tests/replay/run/support/cases/SparseCases.h"

#include "tests/replay/run/support/Kernels.h"

namespace irscope::test {
namespace {

constexpr unsigned threads = 128;
constexpr unsigned groups = 8;

uint32_t fieldOf(unsigned row, unsigned group) {
  constexpr uint32_t fields[] = {0b0100, 0b1000, 0b1100, 0b1001, 0b1101, 0b1110};
  return fields[(row + row / 8 + group * (1 + row / 3) + group * group) % std::size(fields)];
}

int32_t sumOf(unsigned row) {
  int32_t sum = 0;
  for (unsigned group = 0; group < groups; ++group)
    for (const unsigned place : {fieldOf(row, group) & 3, fieldOf(row, group) >> 2})
      sum += (4 * group + place) * (4 * group + place);
  return sum;
}

/// Half the groups of a row, and of the row eight below.
uint32_t wordOf(unsigned row, unsigned half) {
  uint32_t word = 0;
  for (unsigned field = 0; field < 8; ++field)
    word |= fieldOf(row + field / 4 * 8, half * 4 + field % 4) << 4 * field;
  return word;
}

/// `product` finds the descriptors of f16 factors in %d1 and %d2, and its thread's metadata in %r5.
/// It leaves a float in %r10.
Job jobOf(const std::string &product, PtxTarget target, const std::vector<int32_t> &metadata) {
  const std::string ptx = kernelAround(
      R"(ld.u32 %r5, [%mine];
         mov.u32 %r2, a; mad.lo.u32 %r3, %t, 4, %r2; st.shared.u32 [%r3], 0x3c003c00;
         bfe.u32 %r2, %r2, 4, 14; cvt.u64.u32 %d1, %r2;
         mov.u32 %r2, b; mad.lo.u32 %r3, %t, 4, %r2;
         bfe.u32 %r2, %r2, 4, 14; cvt.u64.u32 %d2, %r2; or.b64 %d2, %d2, 0x80000;
         shr.u32 %r6, %t, 5; and.b32 %r7, %t, 3; mad.lo.u32 %r6, %r6, 4, %r7; shl.b32 %r6, %r6, 1;
         add.u32 %r7, %r6, 1; mul.lo.u32 %r6, %r6, %r6; mul.lo.u32 %r7, %r7, %r7;
         cvt.rn.f16.u32 %h0, %r6; cvt.rn.f16.u32 %h1, %r7; st.shared.v2.b16 [%r3], {%h0, %h1};
         fence.proxy.async; bar.sync 0;)" +
          product + "cvt.rni.s32.f32 %r10, %r10; st.u32 [%result], %r10;",
      ".shared .align 128 .b8 a[512]; .shared .align 128 .b8 b[512];"
      ".shared .align 8 .b64 done; .shared .b32 base;",
      target);
  return kernelJob(ptx, {1, threads}, ints(metadata), ints(std::vector<int32_t>(threads)));
}

unsigned upperRowOf(unsigned thread) {
  return thread / 32 * 16 + thread % 32 / 4;
}

} // namespace

Job sparseWarpgroupJob(unsigned selector, unsigned givenFor, const std::string &before) {
  std::vector<int32_t> metadata(threads);
  for (unsigned thread = 0; thread < threads; ++thread)
    metadata[thread] = thread / 2 % 2 == givenFor ? wordOf(upperRowOf(thread), thread % 2) : 0;
  return jobOf(before + fmt::format(R"(wgmma.fence.sync.aligned;
      wgmma.mma_async.sp.sync.aligned.m64n8k32.f32.f16.f16 {{%r6, %r7, %r8, %r9}}, %d1, %d2, %r5, {}, 0, 1, 1, 0, 0;
      wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;
      and.b32 %r2, %t, 1; setp.eq.u32 %p0, %r2, 0; selp.b32 %r10, %r6, %r8, %p0;)",
                                    selector),
               {"sm_90a", "8.2"}, metadata);
}

Job sparseTensorJob(uint32_t descriptor) {
  std::vector<int32_t> metadata(threads);
  for (unsigned lane = 0; lane < threads; ++lane)
    metadata[lane] = wordOf(lane & ~8U, lane / 8 % 2);
  return jobOf(fmt::format(R"(setp.lt.u32 %p1, %t, 32; setp.eq.u32 %p2, %t, 0;
        @%p1 tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [base], 32;
        @%p2 mbarrier.init.shared.b64 [done], 1; bar.sync 0;
        ld.shared.u32 %r2, [base]; and.b32 %r3, %t, 96; mad.lo.u32 %r3, %r3, 0x10000, %r2;
        tcgen05.st.sync.aligned.32x32b.x1.b32 [%r3+17], {{%r5}}; tcgen05.wait::st.sync.aligned;
        tcgen05.fence::before_thread_sync; bar.sync 0; tcgen05.fence::after_thread_sync;
        or.b64 %d1, %d1, 0x400000000000; or.b64 %d2, %d2, 0x400000000000;
        @%p2 tcgen05.mma.sp.cta_group::1.kind::f16 [%r2], %d1, %d2, [%r2+16], {}, 0;
        @%p2 tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [done];
        again: mbarrier.try_wait.parity.shared.b64 %p0, [done], 0; @!%p0 bra again;
        tcgen05.fence::after_thread_sync;
        tcgen05.ld.sync.aligned.32x32b.x1.b32 {{%r10}}, [%r3]; tcgen05.wait::ld.sync.aligned;
        bar.sync 0; @%p1 tcgen05.dealloc.cta_group::1.sync.aligned.b32 %r2, 32;)",
                           descriptor),
               {"sm_100a", "8.6"}, metadata);
}

std::vector<KernelCase> sparseCases() {
  std::vector<int32_t> ofWarpgroup;
  std::vector<int32_t> ofLanes;
  for (unsigned thread = 0; thread < threads; ++thread) {
    ofWarpgroup.push_back(sumOf(upperRowOf(thread) + thread % 2 * 8));
    ofLanes.push_back(sumOf(thread));
  }
  return {{"ptx-wgmma-sparse-0", sparseWarpgroupJob(0, 0), ints(ofWarpgroup)},
          {"ptx-wgmma-sparse-1", sparseWarpgroupJob(1, 1), ints(ofWarpgroup)},
          {"ptx-tcgen05-sparse", sparseTensorJob(sparseDescriptor), ints(ofLanes)}};
}

} // namespace irscope::test
