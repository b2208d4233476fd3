#include "tests/replay/run/emulator/RunBody.h"
#include "tests/replay/run/support/CudaToolkit.h"
#include "tests/replay/run/support/StatementTable.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

namespace irscope::test {
namespace {

TEST(Instructions, ASecondTypeIsNeverPassedOver) {
  for (const char *body :
       {"mul.f32.f16 %r2, %h0, %r2;", "add.s32.s16 %r2, %h0, %r2;", "add.f32.f64 %r2, %d0, %r2;"})
    EXPECT_THAT(failureOf(jobAround(body, {}), ErrorKind::Unsupported), HasSubstr("PTX line"));
}

TEST(Instructions, ApproximationsInF64UseOnlyTheUpperWords) {
  const auto wordsOf = [](std::string_view instruction, std::string_view input) {
    return outputOf(jobAround(
        fmt::format("{}.approx.ftz.f64 %d0, 0d{}; st.b64 [%out], %d0;", instruction, input),
        {1, 2}));
  };
  // A third, and the reciprocal root of a little over 4 and of -1.
  EXPECT_THAT(wordsOf("rcp", "4008000000000000"), ElementsAre(0, 0x3fd55555));
  EXPECT_THAT(wordsOf("rsqrt", "40100000ffffffff"), ElementsAre(0, 0x3fe00000));
  EXPECT_THAT(wordsOf("rsqrt", "bff0000000000000"), ElementsAre(0, 0x7fffffff));
}

// Not in the GPU kit, since the code from ptxas 13.0 departs from the PTX ISA here.
TEST(Instructions, VideoInstructionsSaturateToTheirDestination) {
  const auto resultOf = [](std::string_view statement) {
    return outputOf(jobAround(
        fmt::format("mov.b32 %r2, 0x80000000; mov.b32 %r3, 0x11111111; {}; st.b32 [%out], %r4;",
                    statement),
        {}))[0];
  };
  EXPECT_EQ(resultOf("vsub.s32.s32.u32.sat %r4.b2, %r2.b3, %r3.b0, %r3"), 0x11801111);
  EXPECT_EQ(resultOf("vadd.u32.u32.u32.sat %r4, %r2, %r2"), -1);
  EXPECT_EQ(resultOf("vadd.u32.u32.u32.min %r4, %r2, %r2, %r3"), 0x11111111);
}

// The PTX ISA allows both. On an H100 one byte arrives through a register, and half through
// `.param`.
TEST(Instructions, A128BitValueThatACallPassesWholeIsUnsupported) {
  const std::pair<const char *, const char *> rows[] = {
      {"call take, (%q);", ".func take(.reg .b128 %x) { ret; }"},
      {"{ .param .align 16 .b8 x[16]; st.param.b128 [x], %q; call take, (x); }",
       ".func take(.param .align 16 .b8 x[16]) { .reg .b128 %x; ld.param.b128 %x, [x]; ret; }"}};
  const Array word = arrayOf<int32_t>(ElementType::I32, {0});
  for (const auto &[call, callee] : rows) {
    const std::string ptx =
        kernelAround(fmt::format(".reg .b128 %q; mov.b128 %q, {{%in, %out}}; {}", call), callee,
                     {"sm_90", "8.3"});
    const Error error = runJob(kernelJob(ptx, {}, word, word), *makeCpuDevice()).error.value();
    EXPECT_EQ(error.kind, ErrorKind::Unsupported);
    EXPECT_THAT(error.message, testing::HasSubstr("the code from ptxas loses"));
  }
}

TEST(Instructions, AKernelThatAsksForClustersGetsThem) {
  Job job = jobAround("mov.u32 %r2, %cluster_ctarank; st.u32 [%result], %r2;", {4, 1});
  std::string &ptx = job.bundle.modules.at(0).ptx;
  ptx.insert(ptx.find('{'), ".reqnctapercluster 2, 1, 1 ");
  EXPECT_THAT(outputOf(job), testing::ElementsAre(0, 1, 0, 1));
}

TEST(Instructions, AgreeWithTheirDefinitions) {
  for (const KernelCase &known : kernelCases())
    EXPECT_EQ(whatIsWrong(known, runJob(known.job, *makeCpuDevice())), "") << known.name;
}

TEST(Instructions, PtxasAcceptsEveryCase) {
  if (toolkitPrograms().empty())
    GTEST_SKIP() << noToolkit;
  const ScratchFolder scratch;
  const std::filesystem::path ptxas = toolkitPrograms() / "ptxas";
  const std::string versions = runProgram({ptxas, "--list-version"}).out;
  for (const KernelCase &known : kernelCases()) {
    const std::string &ptx = known.job.bundle.modules.at(0).ptx;
    const auto wordAfter = [&](std::string_view directive) {
      const size_t start = ptx.find(directive) + directive.size();
      return ptx.substr(start, ptx.find('\n', start) - start);
    };
    if (versions.find(wordAfter(".version ")) == std::string::npos) {
      fmt::print("This ptxas is too old for {}\n", known.name);
      continue;
    }
    const Finished assembled =
        runProgram({ptxas, "-arch=" + wordAfter(".target "), "-O0", "-o", scratch / "cubin",
                    scratch.write(known.name + ".ptx", ptx)});
    EXPECT_EQ(assembled.status, 0) << assembled.err;
  }
}

const std::string multiply = "mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 "
                             "{%r2, %r3, %r4, %r5}, {%r6, %r6}, {%r7}, {%r8, %r8, %r8, %r8};";

TEST(Instructions, Tf32ProductsDropTheLowBitsOfTheirInputs) {
  // 1 + 2^-10 + (2^-10 - 2^-23) counts as 1 + 2^-10, which four times over is exact.
  const std::string body = "mov.b32 %r6, 0x3f803fff; mov.f32 %r7, 1024.0; mov.f32 %r8, 0.0;" +
                           multiply + "cvt.rpi.s32.f32 %r2, %r2; st.u32 [%result], %r2;";
  EXPECT_THAT(outputOf(jobAround(body, {1, 32})), testing::Each(4100));
}

TEST(Instructions, AMatrixInstructionNeedsTheWholeWarp) {
  EXPECT_THAT(failureOf(jobAround(multiply, {1, 48})),
              AllOf(HasSubstr("thread (32, 0, 0)"), HasSubstr("only the lanes 0x0000ffff")));
  EXPECT_THAT(failureOf(jobAround(
                  fmt::format("setp.lt.u32 %p0, %t, 9; @%p0 {0} @!%p0 {0}", multiply), {1, 32})),
              HasSubstr("can never all arrive"));
}

TEST(Instructions, WhatPtxLeavesUndefinedIsAFault) {
  const std::string load = "wmma.load.c.sync.aligned.row.m8n8k32.s32 {%r2, %r3}, ";
  const std::pair<std::string, const char *> rows[] = {
      {"mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%r2, %r3}, {%t, %t}, {%t, %t}, "
       "{%t, %t}, 0x44544444, 0;",
       "the sparsity metadata 0b0101 is invalid"},
      {load + "[%mine];", "the same address and stride"},
      {load + "[%in], 9;", "misaligned read of 32 bytes at element 9 of argument 0"},
      {load + "[%in], 8;", "out of bounds, at element 32 of argument 0"},
      {"ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r2}, [tile+8];", "misaligned read of 16 bytes"},
      {"ldmatrix.sync.aligned.m8n8.x1.b16 {%r2}, [%in];", "cannot lie in global memory"},
      {"cp.async.ca.shared.global [tile], [%in], 8, 9;", "the source size 9 exceeds"},
      {"cp.async.cg.shared.global [tile], [%in+128], 16, 1;",
       "out of bounds, at element 32 of argument 0"},
      {"cp.async.cg.shared.global [tile+64], [%in], 16;", "offset 64 of the 64 bytes of shared"},
      {".local .b32 own; cvta.local.u64 %d0, own; red.add.u32 [%d0], 1;", "a thread's stack"},
      {"shfl.sync.idx.b32 %r2, %t, 0, 31, 1;", "lane 1 is not in its own member mask"},
  };
  for (const auto &[body, message] : rows)
    EXPECT_THAT(failureOf(jobAround(body, {1, 32}, ".shared .align 16 .b8 tile[64];")),
                HasSubstr(message));
}

TEST(Instructions, AMatrixStatementWithAWrongModifierRunsOrIsNamed) {
  const std::vector<std::string> modifiers = {
      "",     ".m8n8k4", ".m16n8k256", ".m32n8k16", ".m16n8k128", ".f64", ".b1", ".s4",
      ".f32", ".b16",    ".row",       ".x4",       ".sp",        ".c",   ".b",  ".popc"};
  for (const KernelCase &known : matrixCases()) {
    const std::string &ptx = known.job.bundle.modules.at(0).ptx;
    // Each dot in the name of a matrix instruction.
    std::vector<size_t> dots;
    for (size_t at = 0; (at = ptx.find(".sync.aligned", at)) != std::string::npos;)
      for (at = ptx.rfind('\n', at); ptx[at] != ' '; ++at)
        if (ptx[at] == '.')
          dots.push_back(at);

    for (int turn = 0; turn < 60; ++turn) {
      const size_t dot = dots.at(noise(turn) % dots.size());
      Job job = known.job;
      job.bundle.modules[0].ptx.replace(dot, ptx.find_first_of(". ", dot + 1) - dot,
                                        modifiers[noise(turn, 1) % modifiers.size()]);
      if (const std::optional<Error> error = runJob(job, *makeCpuDevice()).error)
        EXPECT_THAT(error->message, HasSubstr("PTX line"));
    }
  }
}

TEST(Instructions, ACopyOfNoBytesNeedsNoSource) {
  EXPECT_THAT(outputOf(jobAround(R"(mov.u64 %d0, 1; cp.async.ca.shared.global [tile], [%d0], 4, 0;
                                    cp.async.wait_all; ld.shared.u32 %r2, [tile];
                                    add.u32 %r2, %r2, 5; st.u32 [%result], %r2;)",
                                 {}, ".shared .b32 tile;")),
              ElementsAre(5));
}

TEST(Instructions, AKernelThatTheEmulatorLacksDoesNotStopItsNeighbours) {
  const char *hopper = ".entry other() { wgmma.fence.sync.aligned; }";
  EXPECT_THAT(outputOf(jobAround("st.u32 [%result], 3;", {}, hopper)), ElementsAre(3));
  EXPECT_THAT(failureOf(jobAround("suq.width.b32 %r2, [%d0];", {}, ".entry other() {}"),
                        ErrorKind::Unsupported),
              HasSubstr("`suq.width.b32`"));
}

} // namespace
} // namespace irscope::test
