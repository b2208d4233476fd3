// The instructions through which threads work together, beside their definitions in the PTX ISA.

#include "tests/replay/run/support/StatementTable.h"

#include <algorithm>

namespace irscope::test {
namespace {

uint32_t valueOf(unsigned thread) {
  return noise(thread);
}

uint32_t smallValueOf(unsigned thread) {
  return thread < 32 ? noise(thread) % 5 : 7;
}

/// The lanes of the thread's warp for whose threads `holds` is true.
uint32_t lanesWhere(unsigned thread, const std::function<bool(unsigned)> &holds) {
  uint32_t lanes = 0;
  for (unsigned lane = 0; lane < 32; ++lane)
    lanes |= uint32_t{holds(thread / 32 * 32 + lane)} << lane;
  return lanes;
}

/// As CUDA's `__shfl_*_sync` are defined, for segments of `width` lanes.
void addShuffles(StatementTable &table, const std::string &value, int width) {
  struct Row {
    const char *mode;
    int (*source)(int lane, int operand);
  };
  const auto operandOf = [&](unsigned thread) -> int { return noise(thread, 1) % width; };
  const std::string operand = table.input(32, operandOf);
  for (const Row &row : {Row{"up", [](int lane, int by) { return lane - by; }},
                         Row{"down", [](int lane, int by) { return lane + by; }},
                         Row{"bfly", [](int lane, int by) { return lane ^ by; }},
                         Row{"idx", [](int, int index) { return index; }}}) {
    table.run(fmt::format("shfl.sync.{}.b32 %r2|%p0, {}, {}, {}, -1;", row.mode, value, operand,
                          (32 - width) << 8 | (row.mode == std::string_view("up") ? 0 : 31)));
    const auto source = [&](unsigned thread) {
      return row.source(thread % width, operandOf(thread));
    };
    const auto valid = [&](unsigned thread) {
      return source(thread) >= 0 && source(thread) < width;
    };
    table.expect("%p0", 1, valid);
    table.expect("%r2", 32, [&](unsigned thread) {
      return valueOf(valid(thread) ? thread / width * width + source(thread) : thread);
    });
  }
}

template <typename T>
void addReduction(StatementTable &table, const std::string &value, const char *name,
                  T (*combine)(T, T)) {
  // Each half of a warp has a member mask of its own.
  table.run(fmt::format("redux.sync.{} %r2, {}, %r10;", name, value));
  table.expect("%r2", 32, [&](unsigned thread) {
    T total = valueOf(thread / 16 * 16);
    for (unsigned other = 1; other < 16; ++other)
      total = combine(total, valueOf(thread / 16 * 16 + other));
    return total;
  });
}

KernelCase warpWide() {
  StatementTable table("ptx-warp", 64);
  const std::string value = table.input(32, valueOf);
  const std::string small = table.input(32, smallValueOf);
  addShuffles(table, value, 32);
  addShuffles(table, value, 8);

  const auto ayes = [](unsigned thread) {
    return lanesWhere(thread, [](unsigned other) { return smallValueOf(other) > 2; });
  };
  table.run(fmt::format("setp.gt.u32 %p1, {}, 2; vote.sync.ballot.b32 %r2, %p1, -1;", small));
  table.expect("%r2", 32, ayes);
  table.run("vote.sync.all.pred %p0, %p1, -1;");
  table.expect("%p0", 1, [&](unsigned thread) { return ayes(thread) == ~0U; });
  table.run("vote.sync.any.pred %p0, !%p1, -1;");
  table.expect("%p0", 1, [&](unsigned thread) { return ayes(thread) != ~0U; });
  table.run("vote.sync.uni.pred %p0, !%p1, -1;");
  table.expect("%p0", 1, [&](unsigned thread) { return ayes(thread) == ~0U || ayes(thread) == 0; });

  const auto alike = [](unsigned thread) {
    return lanesWhere(thread,
                      [&](unsigned other) { return smallValueOf(other) == smallValueOf(thread); });
  };
  table.run(fmt::format("match.any.sync.b32 %r2, {}, -1;", small));
  table.expect("%r2", 32, alike);
  table.run(fmt::format("match.all.sync.b32 %r2|%p0, {}, -1;", small));
  table.expect("%r2", 32, [&](unsigned thread) { return alike(thread) == ~0U ? ~0U : 0; });
  table.expect("%p0", 1, [&](unsigned thread) { return alike(thread) == ~0U; });

  table.prepare("and.b32 %r10, %t, 16; shl.b32 %r10, 0xffff, %r10;");
  addReduction<uint32_t>(table, value, "add.u32", [](auto a, auto b) { return a + b; });
  addReduction<int32_t>(table, value, "min.s32", [](auto a, auto b) { return std::min(a, b); });
  addReduction<uint32_t>(table, value, "max.u32", [](auto a, auto b) { return std::max(a, b); });
  addReduction<uint32_t>(table, value, "xor.b32", [](auto a, auto b) { return a ^ b; });

  // Which lanes run together is open, but each is active itself.
  table.run("activemask.b32 %r2; mov.u32 %r3, %lanemask_eq; and.b32 %r2, %r2, %r3;");
  table.expect("%r2", 32, [](unsigned thread) { return 1U << thread % 32; });
  table.run("mov.u32 %r2, %lanemask_le;");
  table.expect("%r2", 32, [](unsigned thread) { return (uint64_t{2} << thread % 32) - 1; });
  // The lanes meet from two statements.
  table.run(fmt::format(R"(and.b32 %r3, %t, 1; setp.eq.u32 %p0, %r3, 0; @%p0 bra even;
                           shfl.sync.bfly.b32 %r2, {}, 1, 31, -1; bra met;
                           even: shfl.sync.bfly.b32 %r2, {}, 1, 31, -1; met:)",
                        value, small));
  table.expect("%r2", 32, [](unsigned thread) {
    return thread % 2 == 0 ? valueOf(thread + 1) : smallValueOf(thread - 1);
  });
  return table.finish();
}

KernelCase barriers() {
  StatementTable table("ptx-barrier", 128, ".shared .b32 words[128]; .shared .b64 gate;");
  const std::string value = table.input(32, valueOf);
  table.run("setp.lt.u32 %p1, %t, 45; bar.red.popc.u32 %r2, 0, %p1;");
  table.expect("%r2", 32, [](unsigned) { return 45; });
  table.run("bar.red.and.pred %p0, 1, %p1;");
  table.expect("%p0", 1, [](unsigned) { return false; });
  table.run("barrier.red.or.pred %p0, 2, !%p1;");
  table.expect("%p0", 1, [](unsigned) { return true; });

  table.prepare("mov.u32 %r4, words; mad.lo.u32 %r5, %t, 4, %r4;"
                "xor.b32 %r6, %t, 64; mad.lo.u32 %r6, %r6, 4, %r4;");
  // Warps 2 and 3 each hand words to one of warps 0 and 1, through a barrier of their own.
  table.run(fmt::format(R"(bfe.u32 %r7, %t, 5, 1; add.u32 %r7, %r7, 3; mov.u32 %r2, 0;
                           setp.lt.u32 %p1, %t, 64; @%p1 bra take;
                           st.shared.b32 [%r5], {}; bar.arrive %r7, 64; bra handed;
                           take: bar.sync %r7, 64; ld.shared.b32 %r2, [%r6];
                           handed:)",
                        value));
  table.expect("%r2", 32, [](unsigned thread) { return thread < 64 ? valueOf(thread + 64) : 0; });

  table.prepare("setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [gate], 128; bar.sync 0;");
  table.run(R"(st.shared.b32 [%r5], %t; mbarrier.arrive.shared.b64 %d0, [gate];
               first: mbarrier.test_wait.shared.b64 %p0, [gate], %d0; @!%p0 bra first;
               ld.shared.b32 %r2, [%r6];)");
  table.expect("%r2", 32, [](unsigned thread) { return thread ^ 64; });
  table.run(R"(bar.sync 0; cvta.to.global.u64 %d1, %d30; cp.async.ca.shared.global [%r5], [%d1], 4;
               cp.async.mbarrier.arrive.noinc.shared.b64 [gate];
               second: mbarrier.test_wait.parity.shared.b64 %p0, [gate], 1; @!%p0 bra second;
               ld.shared.b32 %r2, [%r6];)");
  table.expect("%r2", 32, [](unsigned thread) { return valueOf(thread ^ 64); });
  return table.finish();
}

KernelCase asynchronousCopies() {
  constexpr unsigned threads = 64;
  StatementTable table("ptx-cp-async", threads, ".shared .align 16 .b8 tiles[5120];");
  std::vector<uint8_t> source(16 * threads);
  for (size_t at = 0; at < source.size(); ++at)
    source[at] = noise(at) | 1;
  const size_t offset = table.placeInput(std::as_bytes(std::span(source)));
  table.prepare(fmt::format(R"(cvta.to.global.u64 %d0, %in; mad.wide.u32 %d0, %t, 16, %d0;
                               add.u64 %d0, %d0, {}; mov.u32 %r4, tiles; mad.lo.u32 %r5, %t, 16, %r4;
                               xor.b32 %r6, %t, 33; mad.lo.u32 %r6, %r6, 16, %r4;
                               rem.u32 %r7, %t, 17; setp.lt.u32 %p1, %t, 20;)",
                            offset));
  struct Row {
    const char *cache;
    const char *sizes;
    unsigned (*bytesRead)(unsigned thread);
  };
  const Row rows[] = {{"cg", "16", [](unsigned) { return 16U; }},
                      {"ca", "8", [](unsigned) { return 8U; }},
                      {"ca", "4", [](unsigned) { return 4U; }},
                      {"cg.L2::128B", "16, %r7", [](unsigned thread) { return thread % 17; }},
                      {"ca", "16, %p1", [](unsigned thread) { return thread < 20 ? 0U : 16U; }}};
  for (unsigned index = 0; index < std::size(rows); ++index)
    table.prepare(fmt::format("st.shared.v2.b64 [%r5+{0}], {{0, 0}}; bar.sync 0;"
                              "cp.async.{1}.shared.global [%r5+{0}], [%d0], {2};"
                              "cp.async.commit_group;",
                              1024 * index, rows[index].cache, rows[index].sizes));
  for (unsigned index = 0; index < std::size(rows); ++index) {
    table.run(fmt::format("cp.async.wait_group {}; bar.sync 0;"
                          "ld.shared.v2.b64 {{%d1, %d2}}, [%r6+{}];",
                          std::size(rows) - 1 - index, 1024 * index));
    for (const unsigned first : {0, 8})
      table.expect(first == 0 ? "%d1" : "%d2", 64, [&](unsigned thread) {
        uint64_t word = 0;
        for (unsigned at = first; at < std::min(first + 8, rows[index].bytesRead(thread ^ 33));
             ++at)
          word |= uint64_t{source[16 * (thread ^ 33) + at]} << 8 * (at - first);
        return word;
      });
  }
  return table.finish();
}

KernelCase control() {
  StatementTable table("ptx-control", 64, R"(
.func (.reg .b32 %sum) triangle(.reg .b32 %n) {
  .reg .b32 %less; .reg .pred %done;
  mov.u32 %sum, 0; setp.eq.u32 %done, %n, 0; @%done ret;
  sub.u32 %less, %n, 1; call (%sum), triangle, (%less); add.u32 %sum, %sum, %n; ret;
}
.const .u32 primes[4] = {2, 3, 5, 7};)");
  const std::string small = table.input(32, smallValueOf);
  table.run(fmt::format("call (%r2), triangle, ({});", small));
  table.expect("%r2", 32, [](unsigned t) { return smallValueOf(t) * (smallValueOf(t) + 1) / 2; });
  table.run(R"(rem.u32 %r3, %t, 3; mov.u32 %r2, 1;
               targets: .branchtargets zero, one, two;
               brx.idx %r3, targets;
               zero: add.u32 %r2, %r2, 10;
               one: mul.lo.u32 %r2, %r2, 3;
               two:)");
  table.expect("%r2", 32, [](unsigned thread) { return std::array{33, 3, 1}[thread % 3]; });
  table.run("and.b32 %r3, %t, 3; mov.u64 %d0, primes; mad.wide.u32 %d0, %r3, 4, %d0;"
            "ld.const.u32 %r2, [%d0];");
  table.expect("%r2", 32, [](unsigned thread) { return std::array{2, 3, 5, 7}[thread % 4]; });
  table.run("cvta.const.u64 %d0, primes; isspacep.const %p0, %d0; isspacep.global %p1, %d0;"
            "not.pred %p1, %p1; and.pred %p0, %p0, %p1;");
  table.expect("%p0", 1, [](unsigned) { return true; });
  table.run("setp.ge.u32 %p0, %t, 40; @%p0 exit;");
  table.expect("%t", 32, [](unsigned thread) { return thread < 40 ? thread : 0; });
  return table.finish();
}

KernelCase hopperCooperation() {
  StatementTable table("ptx-sm90-warp", 64, ".shared .b64 gate;", {"sm_90", "8.0"});
  // Which member is elected is open, but it is one, and all learn which.
  table.run(R"(griddepcontrol.wait; elect.sync %r2|%p0, -1; vote.sync.ballot.b32 %r3, %p0, -1;
               shr.u32 %r4, %r3, %r2; popc.b32 %r3, %r3;)");
  table.expect("%r3", 32, [](unsigned) { return 1; });
  table.expect("%r4", 32, [](unsigned) { return 1; });

  table.prepare("setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [gate], 1; bar.sync 0;");
  table.run("mbarrier.try_wait.parity.shared.b64 %p0, [gate], 0, 100;");
  table.expect("%p0", 1, [](unsigned) { return false; });
  table.prepare("bar.sync 0; @%p1 mbarrier.arrive.shared.b64 _, [gate]; bar.sync 0;");
  table.run("mbarrier.try_wait.parity.shared.b64 %p0, [gate], 0;");
  table.expect("%p0", 1, [](unsigned) { return true; });
  table.run("griddepcontrol.launch_dependents; cvta.param.u64 %d0, in; isspacep.global %p0, %d0;");
  table.expect("%p0", 1, [](unsigned) { return true; });
  return table.finish();
}

/// One warpgroup hands registers to another.
KernelCase registerLimits() {
  StatementTable table("ptx-setmaxnreg", 256, {}, {"sm_90a", "8.0"});
  table.run(R"(setp.lt.u32 %p0, %t, 128; @%p0 bra fewer;
               setmaxnreg.inc.sync.aligned.u32 104; add.u32 %r2, %t, 1; bra limited;
               fewer: setmaxnreg.dec.sync.aligned.u32 24; mov.u32 %r2, 0;
               limited:)");
  table.expect("%r2", 32, [](unsigned thread) { return thread < 128 ? 0 : thread + 1; });
  KernelCase known = table.finish();
  std::string &ptx = known.job.bundle.modules.at(0).ptx;
  ptx.insert(ptx.find('{'), ".maxnreg 64 ");
  return known;
}

} // namespace

std::vector<KernelCase> cooperationCases() {
  return {warpWide(), barriers(),          asynchronousCopies(),
          control(),  hopperCooperation(), registerLimits()};
}

} // namespace irscope::test
