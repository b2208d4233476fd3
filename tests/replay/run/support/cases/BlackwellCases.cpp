// `clusterlaunchcontrol` and `tcgen05.ld.red`.

#include "tests/replay/run/support/cases/BlackwellCases.h"

#include "tests/replay/run/support/Kernels.h"

#include <bit>

namespace irscope::test {
namespace {

/// Each row folds two columns, and gives one word of `out`.
KernelCase reducingLoads() {
  struct Row {
    const char *how, *first, *second;
    int32_t result;
  };
  constexpr Row rows[] = {{"max.s32", "-3", "2", 2},
                          {"min.u32", "-3", "2", 2},
                          {"min.f32", "0fc0000000", "0fc0400000", std::bit_cast<int32_t>(-3.0F)},
                          {"max.abs.f32", "0fc0400000", "0f40000000", std::bit_cast<int32_t>(3.0F)},
                          {"max.f32", "0f7fc00000", "0f40000000", std::bit_cast<int32_t>(2.0F)},
                          {"max.NaN.f32", "0f7fc00000", "0f40000000", 0x7fffffff}};
  std::string body = R"(tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [base], 32;
                        bar.sync 0; ld.shared.u32 %r2, [base];)";
  std::vector<int32_t> out;
  for (const Row &row : rows) {
    body += fmt::format(R"(mov.b32 %r3, {}; mov.b32 %r4, {};
        tcgen05.st.sync.aligned.32x32b.x2.b32 [%r2], {{%r3, %r4}}; tcgen05.wait::st.sync.aligned;
        tcgen05.ld.red.sync.aligned.32x32b.x2.{} {{%r5, %r6}}, %r7, [%r2];
        tcgen05.wait::ld.sync.aligned; st.u32 [%out+{}], %r7;)",
                        row.first, row.second, row.how, 4 * out.size());
    out.push_back(row.result);
  }
  body += "tcgen05.dealloc.cta_group::1.sync.aligned.b32 %r2, 32;";
  const Array zeros = ints(std::vector<int32_t>(out.size()));
  return {"ptx-tcgen05-reduce",
          kernelJob(kernelAround(body, ".shared .b32 base;", {"sm_103a", "8.8"}), {1, 32}, zeros,
                    zeros),
          ints(out)};
}

} // namespace

Job launchControlJob(int attempts, int weight) {
  const std::string ptx = kernelAround(
      fmt::format(R"(.reg .b128 %answer; mbarrier.init.shared.b64 [ready], 1;
        mad.lo.u32 %r2, %t, {1}, 1; mov.u32 %r3, %t; mov.u32 %r4, 0;
        work: mad.wide.u32 %d0, %r3, 4, %out; red.global.add.u32 [%d0], %r2;
        setp.eq.u32 %p0, %r4, {0}; @%p0 ret;
        fence.proxy.async; mbarrier.arrive.expect_tx.shared.b64 _, [ready], 16;
        clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.b128 [response], [ready];
        and.b32 %r5, %r4, 1; add.u32 %r4, %r4, 1;
        again: mbarrier.try_wait.parity.shared.b64 %p0, [ready], %r5; @!%p0 bra again;
        ld.shared.b128 %answer, [response];
        clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 %p0, %answer; @!%p0 ret;
        clusterlaunchcontrol.query_cancel.get_first_ctaid::x.b32.b128 %r3, %answer; bra work;)",
                  attempts, weight),
      ".shared .align 16 .b8 response[16]; .shared .align 8 .b64 ready;", {"sm_100", "8.6"});
  const Array words = ints(std::vector<int32_t>(10));
  return kernelJob(ptx, {10, 1}, words, words);
}

std::vector<KernelCase> laterBlackwellCases() {
  // Whichever block takes a tile, it is done once.
  return {{"ptx-launch-control", launchControlJob(99, 0), ints(std::vector<int32_t>(10, 1))},
          reducingLoads()};
}

} // namespace irscope::test
