// Races, unwritten shared memory and barriers: each fault beside the correct code that resembles
// it.

#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

struct Row {
  const char *what;
  std::string body;
  /// Part of the fault; empty for correct code.
  const char *fault = "";
};

/// Two blocks of 64 threads. %r2 holds the number in the block, and %r4, %r5 and %r6 the addresses
/// in `words` of its own word, of its neighbour's and of that of a thread in the other warp.
Job jobOf(const std::string &body) {
  return jobAround(R"(mov.u32 %r2, %tid.x; mov.u32 %r3, words; mad.lo.u32 %r4, %r2, 4, %r3;
                      xor.b32 %r5, %r4, 4; xor.b32 %r6, %r4, 128;
                      setp.lt.u32 %p1, %r2, 32; setp.lt.u32 %p2, %r2, 16;
                      cvta.to.global.u64 %mine, %mine;)" +
                       body,
                   {2, 64}, R"(
.shared .align 256 .b32 words[64];
.shared .b32 flag;
.global .b8 format[3] = {37, 100, 0};
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
.func (.param .b32 result) second(.param .b32 a, .param .b32 b) {
  .reg .b32 %x; ld.param.b32 %x, [b]; st.param.b32 [result], %x; ret;
})");
}

void expectAll(const std::vector<Row> &rows) {
  for (const Row &row : rows) {
    SCOPED_TRACE(row.what);
    const std::optional<Error> error = runJob(jobOf(row.body), *makeCpuDevice()).error;
    if (*row.fault == '\0') {
      EXPECT_FALSE(error) << error->message;
    } else {
      EXPECT_TRUE(error && error->kind == ErrorKind::Fault);
      EXPECT_THAT(error ? error->message : "", HasSubstr(row.fault));
    }
  }
}

const std::string fill = "st.shared.u32 [%r4], %t;";
const std::string fillAgain = "st.shared.u32 [%r4], 777;";
const std::string barrier = "bar.sync 0;";
const std::string own = "ld.shared.u32 %r7, [%r4];";
const std::string neighbour = "ld.shared.u32 %r7, [%r5];";
const std::string across = "ld.shared.u32 %r7, [%r6];";
const std::string output = "st.global.u32 [%result], %r7;";
const std::string copy = "cp.async.ca.shared.global [%r4], [%mine], 4; cp.async.commit_group;";

TEST(Races, NameBothThreadsAndBothInstructions) {
  EXPECT_THAT(failureOf(jobOf(fill + neighbour)),
              AllOf(HasSubstr("kernel `kernel`, block (0, 0, 0), thread (0, 0, 0): shared-memory "
                              "race at offset 4 of the 256 bytes of shared variable `words`"),
                    HasSubstr("the write of thread (1, 0, 0) in `st.shared.u32 [%r4], %t`"),
                    HasSubstr("this read, by `ld.shared.u32 %r7, [%r5]`")));
}

TEST(Races, AreAccessesThatNothingOrders) {
  const std::string halves = "and.b32 %r8, %r2, 16; shl.b32 %r8, 0xffff, %r8; bar.warp.sync %r8;";
  const std::string lock = R"(setp.eq.u32 %p3, %r2, 0; @%p3 st.shared.u32 [flag], 0;
                              @%p3 st.shared.u32 [words], 0; bar.sync 0;
                              spin: atom.shared.cas.b32 %r8, [flag], 0, 1;
                              setp.ne.u32 %p3, %r8, 0; @%p3 bra spin;)";
  const std::string count = "ld.shared.u32 %r7, [words]; add.u32 %r7, %r7, 1;"
                            "st.shared.u32 [words], %r7;";
  const std::string unlock = "membar.cta; atom.shared.exch.b32 %r8, [flag], 0;";
  expectAll({
      {"no barrier", fill + across + output, "race"},
      {"a barrier", fill + barrier + across + output},
      {"no barrier before the next write", fill + barrier + across + fillAgain, "race"},
      {"both barriers", fill + barrier + across + barrier + fillAgain},
      {"only the last reader writes",
       fill + barrier + "ld.shared.u32 %r7, [words]; setp.eq.u32 %p3, %r2, 63; bar.warp.sync -1;" +
           "@%p3 st.shared.u32 [words], 777;",
       "race"},
      {"a thread's own word", fill + own + fillAgain + own + output},
      {"different values to one word", "st.shared.u32 [flag], %t;", "race"},
      {"the same value to one word",
       "st.shared.u32 [flag], 5; ld.shared.u32 %r7, [flag];" + output},
      {"neighbouring bytes", "add.u32 %r8, %r3, %r2; st.shared.u8 [%r8], %t;"},
      {"a warp's barrier within a warp", fill + "bar.warp.sync -1;" + neighbour + output},
      {"a warp's barrier across warps", fill + "bar.warp.sync -1;" + across, "race"},
      {"half a warp's barrier within it", fill + halves + neighbour + output},
      {"half a warp's barrier across it",
       fill + halves + "xor.b32 %r8, %r4, 64; ld.shared.u32 %r7, [%r8];", "race"},
      {"a barrier for one warp", fill + "selp.u32 %r8, 1, 2, %p1; bar.sync %r8, 32;" + across,
       "race"},
      {"a write after arriving",
       fill + barrier + "@%p1 bar.arrive 1, 64; @%p1 " + fillAgain +
           "@!%p1 bar.sync 1, 64; @!%p1 " + across,
       "race"},
      {"volatile accesses", fill + barrier + "ld.volatile.shared.u32 %r7, [%r5];" +
                                "st.volatile.shared.u32 [%r4], %r7;"},
      {"atomics", fill + barrier + "red.shared.add.u32 [%r6], 1; red.shared.add.u32 [words], 1;"},
      {"an atomic and a plain write", fill + "red.shared.add.u32 [%r6], 1;", "race"},
      {"a lock", lock + count + unlock},
      {"outside the lock", lock + unlock + count, "race"},
      {"generic addresses", "cvta.shared.u64 %d0, flag; st.u32 [%d0], %t;", "race"},
      {"a finished copy", copy + "cp.async.wait_group 0;" + barrier + across + output},
      {"a finished copy and no barrier", copy + "cp.async.wait_all;" + neighbour, "race"},
      {"a copy over what others read", fill + barrier + across + "add.u64 %mine, %in, 400;" + copy,
       "race"},
      {"a write over a copy in flight", copy + barrier + fillAgain, "unfinished copy"},
      {"copies of the same value", "cp.async.ca.shared.global [flag], [%in], 4; cp.async.wait_all;"
                                   "ld.shared.u32 %r7, [flag];" +
                                       output},
  });
}

TEST(UnwrittenMemory, NamesTheReadAndTheOutput) {
  EXPECT_THAT(failureOf(jobOf("@%p1 " + fill + barrier + own + "add.u32 %r7, %r7, 1;" + output)),
              AllOf(HasSubstr("thread (32, 0, 0): an output depends on unwritten shared memory"),
                    HasSubstr("offset 128 of the 256 bytes of shared variable `words`"),
                    HasSubstr("when `ld.shared.u32 %r7, [%r4]`"),
                    HasSubstr("by `st.global.u32 [%result], %r7`")));
}

TEST(UnwrittenMemory, IsAFaultOnlyWhereItReachesAnOutput) {
  const char *unwritten = "unwritten shared memory";
  // The first warp reads written words, and the second unwritten ones.
  const std::string read = "@%p1 " + fill + barrier + own;
  const std::string lowHalf = "st.shared.u16 [%r4], 1;" + own;
  const std::string positive = read + "setp.gt.s32 %p3, %r7, 0;";
  const auto call = [](const char *first, const char *second) {
    return fmt::format("{{ .param .b32 a; .param .b32 b; .param .b32 c; st.param.b32 [a], {};"
                       "st.param.b32 [b], {}; call (c), second, (a, b); ld.param.b32 %r7, [c]; }}",
                       first, second);
  };
  const std::string stack = read + ".local .b32 kept[2]; st.local.u32 [kept], %r7;"
                                   "st.local.u32 [kept+4], %t;";
  const std::string lanes = "@%p2 " + fill + "@%p1 ld.shared.u32 %r7, [%r4];";
  const std::string rows = R"(setp.lt.u32 %p3, %r2, 32; @!%p3 ret; @%p2 st.shared.u32 [%r4], 0;
      ld.shared.u32 %r8, [%r4]; mov.b32 %r9, 0;
      mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 {%r7, %r10, %r11, %r12}, {%r8, %r9}, {%r9},
          {%r9, %r9, %r9, %r9};)";
  expectAll({
      {"never used", read},
      {"stored under a predicate", read + "@%p1 " + output},
      {"selected away", read + "selp.u32 %r7, %r7, 0, %p1;" + output},
      {"overwritten", read + "mov.u32 %r7, 1;" + output},
      {"times zero", read + "mul.lo.u32 %r7, %r7, 0;" + output},
      {"a float times zero", read + "mul.f32 %r7, %r7, 0.0;" + output, unwritten},
      {"a maximum, which would drop a NaN", read + "max.f32 %r7, %r7, 100.0;" + output, unwritten},
      {"a minimum", read + "min.f32 %r7, %r7, -100.0;" + output, unwritten},
      {"the unwritten half masked", lowHalf + "and.b32 %r7, %r7, 0xffff;" + output},
      {"the written half unpacked", lowHalf + "mov.b32 {%h0, %h1}, %r7; st.u16 [%result], %h0;"},
      {"the unwritten half", lowHalf + "shr.u32 %r7, %r7, 16;" + output, unwritten},
      {"left by the block before", "setp.lt.u32 %p3, %t, 64; @%p3 " + fill + own + output,
       unwritten},
      {"by way of shared memory",
       read + "@!%p1 st.shared.u32 [flag], %r7;" + barrier + "ld.shared.u32 %r7, [flag];" + output,
       unwritten},
      {"by way of the stack", stack + "ld.local.u32 %r7, [kept];" + output, unwritten},
      {"beside it on the stack", stack + "ld.local.u32 %r7, [kept+4];" + output},
      {"by way of a call", read + call("%t", "%r7") + output, unwritten},
      {"an unused argument", read + call("%r7", "%t") + output},
      {"by way of a shuffle", lanes + "shfl.sync.idx.b32 %r7, %r7, 20, 31, -1; @%p2 " + output,
       unwritten},
      {"in a lane that no shuffle reads",
       lanes + "shfl.sync.idx.b32 %r7, %r7, 3, 31, -1;" + output},
      {"in rows of a product that are dropped", rows + "@%p2 " + output},
      {"in rows of a product that are kept", rows + output, unwritten},
      {"in an atomic", read + "red.global.add.u32 [%out], %r7;", unwritten},
      {"under an atomic", "red.shared.add.u32 [%r4], 1;" + barrier + own + output, unwritten},
      {"set by atomics", "red.shared.and.b32 [%r4], 0; red.shared.or.b32 [%r4], 5;" + own + output},
      {"in an address",
       read + "and.b32 %r7, %r7, 3; mad.wide.u32 %d0, %r7, 4, %in; ld.u32 %r7, [%d0];" + output,
       unwritten},
      {"in a guard", positive + "@%p3 st.global.u32 [%result], 1;", unwritten},
      {"in a branch around a store",
       positive + "@!%p3 bra on; st.global.u32 [%result], 1; on:", unwritten},
      {"in a branch to a store", positive + "@%p3 bra on; st.u32 [%result], 1; on:", unwritten},
      {"in a branch that picks a value",
       positive + "mov.u32 %r7, 1; @!%p3 bra on; mov.u32 %r7, 2; on:" + output, unwritten},
      {"in a branch that has ended",
       positive + "@%p3 bra on; add.u32 %r7, %r7, 1; on: st.global.u32 [%result], %t;"},
      {"printed", stack + R"(cvta.global.u64 %d0, format; cvta.local.u64 %d1, kept;
                  { .param .b64 a; .param .b64 b; .param .b32 c; st.param.b64 [a], %d0;
                    st.param.b64 [b], %d1; call (c), vprintf, (a, b); })",
       unwritten},
      {"a copy that nobody waited for", copy + barrier + own + output, "unfinished `cp.async`"},
      {"a copy in a later group", copy + "cp.async.wait_group 1;" + own + output, unwritten},
      {"a copy in flight and unused", copy + barrier + across},
  });
}

TEST(Barriers, MustBeReachedByEveryThreadThatGoesOn) {
  const std::string last = "st.global.u32 [%result], %t;";
  const std::string loop = "and.b32 %r8, %r2, 1; again: bar.sync 0; setp.ne.u32 %p3, %r8, 0;"
                           "sub.u32 %r8, %r8, 1; @%p3 bra again;";
  expectAll({
      {"a warp goes around", "@!%p1 bra on; bar.sync 0; on:" + last,
       "thread (32, 0, 0) went around it to `st.global.u32 [%result], %t`"},
      {"some lanes go around", "@%p2 bar.sync 0;" + last, "thread (16, 0, 0) went around"},
      {"a loop whose count differs", loop + last, "not all threads can reach"},
      {"an early exit from a loop", R"(mov.u32 %r8, 0; again: bar.sync 0; @%p1 bra leave;
                                       add.u32 %r8, %r8, 1; setp.lt.u32 %p3, %r8, 3; @%p3 bra again;
                                       ret; leave:)" +
                                        last},
      {"a barrier in each arm",
       "@%p1 bra other; bar.sync 0; bra on; other: bar.sync 0; on:", "this thread at another"},
      {"the same within a warp", "@%p2 bar.sync 0; @!%p2 bar.sync 0;", "not all threads can reach"},
      {"barriers that need not be aligned",
       "@%p2 bra other; barrier.sync 0; bra on; other: barrier.sync 0; on:" + last},
      {"different barriers", "selp.u32 %r8, 1, 2, %p1; bar.sync %r8;", "deadlock"},
      {"too high a count", "bar.sync 1, 96;", "only 2 of 3 warps arrive"},
      {"lanes exit early", "@%p2 ret;" + fill + barrier + neighbour + output},
      {"a warp exits early", "@%p1 bra end;" + fill + barrier + neighbour + output + "end:"},
      {"threads write and then exit",
       fill + "@%p2 bra on;" + last + "ret; on:" + barrier + across + output},
      {"an early exit shares the last store",
       "mov.u32 %r7, 0; @%p1 bra on;" + fill + barrier + neighbour + "on:" + output},
      {"a warp's barrier with lanes that wait elsewhere", "@%p2 bar.sync 0; bar.warp.sync -1;",
       "deadlock"},
  });
}

TEST(Bounds, OneSharedVariableDoesNotRunIntoTheNext) {
  expectAll({{"past the end", "st.shared.u32 [flag], 1; st.shared.u32 [%r4+4], 1;",
              "offset 256 of the 256 bytes of shared variable `words`"}});
}

} // namespace
} // namespace irscope::test
