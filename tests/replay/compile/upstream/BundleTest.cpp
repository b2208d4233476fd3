#include "replay/compile/upstream/UpstreamFrontEnd.h"
#include "replay/run/ptx/PtxInterface.h"
#include "replay/run/ptx/Toolkit.h"
#include "tests/replay/compile/upstream/UpstreamStages.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

namespace irscope::test::upstream {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr std::string_view doubling = R"(
  func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
    %y = arith.addf %x, %x : tensor<8xf32>
    return %y : tensor<8xf32>
  })";

/// A program whose one kernel does `body` with the i32 %x, and stores the i32 %y.
std::string launching(std::string_view body, std::string_view declarations = {}) {
  return fmt::format(R"(
    {}
    func.func @f(%out: memref<i32>, %x: i32) {{
      %c1 = arith.constant 1 : index
      gpu.launch blocks(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1)
                 threads(%g, %h, %i) in (%j = %c1, %k = %c1, %l = %c1) {{
        {}
        memref.store %y, %out[] : memref<i32>
        gpu.terminator
      }}
      return
    }})",
                     declarations, body);
}

std::string holdingObject(std::string_view object) {
  return fmt::format(R"(
    module attributes {{gpu.container_module}} {{
      gpu.binary @m [#gpu.object<{}>]
      func.func @f() {{
        %c1 = arith.constant 1 : index
        gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        return
      }}
    }})",
                     object);
}

std::string refusal(const Result<Bundle> &result) {
  const Error error = mustFail(result);
  EXPECT_EQ(error.kind, ErrorKind::Unsupported);
  EXPECT_LT(error.message.size(), 500);
  return error.message;
}

TEST(UpstreamBundle, TargetsTheLowestArchitectureWhateverTheStageHasAttached) {
  const std::string attach = bufferize + "," + outline + ",nvvm-attach-target{chip=sm_90}";
  EXPECT_EQ(must(compile(doubling, attach)).architecture, 75);
  EXPECT_THAT(must(compile(doubling, attach, "sm_90a")).modules.at(0).ptx,
              HasSubstr(".target sm_90a"));
}

TEST(UpstreamBundle, RaisesTheArchitectureToWhatPtxasAsksFor) {
  const std::pair<std::string, int> cases[] = {
      {launching("%y = math.ctpop %x : i32"), 75},
      {launching("%y = nvvm.redux.sync add %x, %x : i32 -> i32"), 80},
      {launching("%y = nvvm.read.ptx.sreg.clusterid.x : i32"), 90}};
  const ScratchFolder folder;
  for (const auto &[program, architecture] : cases) {
    const Bundle bundle = must(compile(program));
    EXPECT_EQ(bundle.architecture, architecture);
    if (const auto ptxas = findPtxas()) {
      const Finished assembled =
          runProgram({*ptxas, fmt::format("-arch=sm_{}", architecture), "-o", folder / "cubin",
                      folder.write("k.ptx", bundle.modules.at(0).ptx)});
      EXPECT_EQ(assembled.status, 0) << assembled.err;
    }
  }
  EXPECT_THAT(refusal(compile(cases[1].first, "", "sm_75")),
              AllOf(HasSubstr("redux"), HasSubstr("--arch sm_80")));
}

TEST(UpstreamBundle, TakesEmbeddedPtxAsItIs) {
  const std::string stage = holdingObject(
      R"(#nvvm.target, assembly = ".version 7.0\0A.target sm_70\0A.entry k() { ret; }")");
  const Bundle bundle = must(compile(stage, "", "sm_90"));
  EXPECT_THAT(bundle.modules,
              ElementsAre(KernelModule{"m", ".version 7.0\n.target sm_70\n.entry k() { ret; }"}));
  EXPECT_EQ(bundle.architecture, 70);
  EXPECT_THAT(bundle.warnings, ElementsAre(HasSubstr("--arch cannot change")));
}

TEST(UpstreamBundle, RefusesObjectsThatAreNotPtx) {
  EXPECT_THAT(refusal(compile(holdingObject(R"(#nvvm.target, bin = "\7FELF")"))),
              AllOf(HasSubstr("cubin"), HasSubstr("format=isa")));
  EXPECT_THAT(refusal(compile(holdingObject(R"(#rocdl.target, assembly = "s_endpgm")"))),
              HasSubstr("targets rocdl"));
}

TEST(UpstreamBundle, CarriesALargeConstantAsBytes) {
  const Bundle bundle = must(compile(R"(
    func.func @f() -> tensor<100x50xi16> {
      %c = arith.constant dense<0x0707> : tensor<100x50xi16>
      return %c : tensor<100x50xi16>
    })"));
  ASSERT_EQ(bundle.constants.size(), 1);
  EXPECT_EQ(bundle.constants[0].bytes, std::vector(10000, std::byte{7}));
  EXPECT_LT(bundle.hostPtx.size(), 10000);
}

TEST(UpstreamBundle, CallsLibmForHostMathAtEveryLevel) {
  constexpr std::string_view program = R"(
    func.func @f(%x: f16, %y: f64) -> (f16, f64) {
      %a = math.exp2 %x : f16
      %b = arith.remf %y, %y : f64
      return %a, %b : f16, f64
    })";
  for (const std::string &passes : {std::string(), lowerForCpu})
    EXPECT_THAT(must(readPtxInterface(must(compile(program, passes)).hostPtx)).externalFunctions,
                testing::UnorderedElementsAre("exp2f", "fmod"));
}

TEST(UpstreamBundle, LowersHostMathThatLibmLacksBesideWhatItHas) {
  const Bundle bundle = must(compile(R"(
    func.func @f(%x: f32, %i: i32) -> (f32, i32) {
      %a = math.expm1 %x : f32
      %b = math.rsqrt %a : f32
      %c = math.absi %i : i32
      return %b, %c : f32, i32
    })"));
  EXPECT_THAT(must(readPtxInterface(bundle.hostPtx)).externalFunctions,
              testing::UnorderedElementsAre("expm1f", "sqrtf"));
}

TEST(UpstreamBundle, LeavesTheSizeOfDynamicSharedMemoryOpen) {
  const Bundle bundle = must(compile(launching(R"(
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %byte = memref.load %bytes[%g] : memref<?xi8, #gpu.address_space<workgroup>>
    %y = arith.extui %byte : i8 to i32)")));
  EXPECT_THAT(bundle.modules.at(0).ptx, testing::ContainsRegex(R"(\.extern \.shared .*\[\];)"));
}

TEST(UpstreamBundle, RefusesIndexElementsThatMayHaveNarrowed) {
  EXPECT_THAT(refusal(compile("func.func @f(%x: memref<4xindex>) { return }",
                              "convert-func-to-llvm{index-bitwidth=32}")),
              HasSubstr("has changed"));
}

TEST(UpstreamBundle, NamesTheFirstOperationInTheWay) {
  EXPECT_THAT(refusal(compile(R"(
    func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
      %y = "my.first"(%x) : (tensor<4xf32>) -> tensor<4xf32> loc("model.py":1:1)
      %z = "my.second"(%y) : (tensor<4xf32>) -> tensor<4xf32>
      return %z : tensor<4xf32>
    })")),
              AllOf(HasSubstr("`my.first` in host code"), Not(HasSubstr("my.second"))));
  EXPECT_THAT(refusal(compile(launching(R"(%y = "my.op"(%x) : (i32) -> i32)"))),
              HasSubstr("my.op"));
  EXPECT_THAT(refusal(compile(launching("%y = func.call @g(%x) : (i32) -> i32",
                                        "func.func private @g(i32) -> i32"))),
              HasSubstr("a kernel calls @g"));
}

TEST(UpstreamBundle, IgnoresWhatTheEntryDoesNotReach) {
  const Bundle bundle = must(compile(std::string(doubling) + R"(
    func.func private @other() -> tensor<4xf32> {
      "my.op"() : () -> ()
      %c = arith.constant dense_resource<__elided__> : tensor<4xf32>
      return %c : tensor<4xf32>
    }
    gpu.binary @unused [#gpu.object<#rocdl.target, "">])"));
  EXPECT_EQ(bundle.modules.size(), 1);
  EXPECT_THAT(bundle.caveats, IsEmpty());
}

TEST(UpstreamBundle, RefusesConstantsThatItCannotMakeUp) {
  EXPECT_THAT(refusal(compile(R"(
    func.func @f() -> tensor<4000000000xf32> {
      %c = arith.constant dense_resource<__elided__> : tensor<4000000000xf32>
      return %c : tensor<4000000000xf32>
    })")),
              HasSubstr("more than 1024 MiB"));
  EXPECT_THAT(refusal(compile(R"(
    memref.global @weights : memref<4xf32>
    func.func @f() -> memref<4xf32> {
      %w = memref.get_global @weights : memref<4xf32>
      return %w : memref<4xf32>
    })")),
              HasSubstr("@weights"));
}

TEST(UpstreamBundle, RefusesAnEntryThatTheSignatureDoesNotFit) {
  const Signature signature = must(
      upstreamFrontEnd.findEntries("func.func @f(%x: tensor<?x4xf32>, %n: i64) { return }"))[0];
  for (const char *arguments : {"%x: memref<?x4xf16>, %n: i64", "%x: memref<2x4xf32>, %n: i64",
                                "%x: memref<?xf32>, %n: i64", "%x: memref<?x4xf32>, %n: f64",
                                "%x: memref<?x4xf32>, %n: i32", "%x: memref<?x4xf32>",
                                "%x: memref<?x4xf32>, %n: i64, %more: i64"}) {
    const std::string stage = fmt::format("func.func @f({}) {{ return }}", arguments);
    EXPECT_THAT(refusal(upstreamFrontEnd.compile(stage, {signature})), HasSubstr("has changed"))
        << arguments;
  }
  EXPECT_THAT(refusal(upstreamFrontEnd.compile("func.func @g() { return }", {signature})),
              HasSubstr("does not define @f"));
}

TEST(UpstreamBundle, RefusesResultsThatCannotBeFoundForCertain) {
  const auto refusalOf = [](std::string_view earliest, std::string_view stage) {
    return refusal(
        upstreamFrontEnd.compile(stage, {must(upstreamFrontEnd.findEntries(earliest))[0]}));
  };
  EXPECT_THAT(refusalOf(R"(func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
                             return %b : tensor<4xf32>
                           })",
                        "func.func @f(%a: memref<4xf32>, %b: memref<4xf32>) { return }"),
              HasSubstr("which buffer now holds which result"));
  EXPECT_THAT(refusalOf(R"(func.func @f(%n: index) -> tensor<?xf32> {
                             %e = tensor.empty(%n) : tensor<?xf32>
                             return %e : tensor<?xf32>
                           })",
                        "func.func @f(%n: index, %out: memref<?xf32>) { return }"),
              HasSubstr("dynamic size"));
}

} // namespace
} // namespace irscope::test::upstream
