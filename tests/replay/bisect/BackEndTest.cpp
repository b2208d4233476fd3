// Real compiles, whose shipped PTX is replayed and bisected as it is, or with a fault planted in
// it.

#include "core/ir/ptx/ShippedPtx.h"
#include "replay/bundle/Npy.h"
#include "tests/replay/bisect/Answer.h"

#include <fstream>
#include <regex>

namespace irscope::test {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;
using testing::Not;

Words operator+(Words a, const Words &b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

std::string program(const std::string &name) {
  return sourcePath("tests/replay/bisect/programs/" + name);
}

class Shipped : public testing::Test {
protected:
  /// For a compiler that prints its log to standard error and its PTX to standard output.
  void compile(const Words &command, std::string_view input = {}) {
    const Finished finished = runProgram(command, input);
    ASSERT_EQ(finished.status, 0) << finished.err;
    use(fmt::format("{}{}{}{}", finished.err, shippedPtxHeader, finished.out, shippedPtxEnd));
  }

  void llc(const std::string &ir, const Words &flags = {}) {
    compile(Words{"llc-22", "-mcpu=sm_80", "-print-before-all", "-print-after-all",
                  "-print-module-scope"} +
                flags,
            "target triple = \"nvptx64-nvidia-cuda\"\n" + ir);
  }

  /// Gives whether Triton is installed.
  bool triton(const std::string &kernel) {
    const std::string python = buildPath("producers/bin/python");
    if (!std::filesystem::exists(python))
      return false;
    setenv("TRITON_PYTHON", python.c_str(), /*overwrite=*/0);
    compile({"env", "MLIR_ENABLE_DUMP=1", "TRITON_CACHE_DIR=" + (folder / "cache").string(), python,
             program("triton_ptx.py"), kernel});
    return true;
  }

  void record(const Words &command) {
    const std::string trace = folder / "run.irdb";
    ASSERT_EQ(runIrscope(Words{"record", "-o", trace, "--"} + command).status, 0);
    use(runIrscope({"export", trace, "--log"}).out);
  }

  void use(std::string text) {
    text_ = std::move(text);
    log = folder.write("test.log", text_);
    stages = Json::parse(runIrscope({"passes", log, "--json"}).out).at("stages");
    shipped.clear();
    for (const Json &stage : stages)
      if (stage.at("pass") == "(shipped PTX)")
        shipped.push_back(stage.at("index"));
  }

  /// Edits the first match in the shipped PTX, in place of any earlier edit.
  void plant(const std::string &pattern, const std::string &replacement) {
    const size_t start = text_.find(shippedPtxHeader);
    const size_t end = text_.rfind(shippedPtxEnd);
    const std::string ptx = text_.substr(start, end - start);
    const std::string edited = std::regex_replace(ptx, std::regex(pattern), replacement,
                                                  std::regex_constants::format_first_only);
    ASSERT_NE(edited, ptx) << ptx;
    log = folder.write("planted.log", text_.substr(0, start) + edited + text_.substr(end));
  }

  Finished replay(int stage, const Words &options) const {
    return runIrscope(Words{"replay", log, std::to_string(stage), "--device=cpu"} + options);
  }

  std::vector<double> outputOf(int stage, const Words &options, const std::string &name) const {
    const Finished finished =
        replay(stage, options + Words{"--output", (folder / "outputs").string()});
    EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
    std::ifstream file(folder / "outputs" / (name + ".npy"), std::ios::binary);
    return valuesOf(must(readNpy(file, SIZE_MAX)));
  }

  std::string npy(const std::string &name, ElementType type, const std::vector<double> &values) {
    Array array{
        type, {std::ssize(values)}, std::vector<std::byte>(values.size() * sizeInBytes(type))};
    for (size_t i = 0; i < values.size(); ++i)
      array.setBits(i,
                    isFloat(type) ? floatBits(type, values[i]) : static_cast<int64_t>(values[i]));
    return '@' + folder.write(name + ".npy", encodeNpy(array)).string();
  }

  /// The passes of which a bisection says `clearance`.
  Words passesThatAre(const Answer &answer, std::string_view clearance) const {
    Words passes;
    for (const Json &check : answer.report.at("stages"))
      if (check.at("clearance") == clearance) {
        const Json &stage = stages.at(check.at("index").get<int>() - 1);
        passes.push_back(stage.at("argument").is_string() ? stage.at("argument")
                                                          : stage.at("pass"));
      }
    return passes;
  }

  const ScratchFolder folder;
  std::string log;
  Json stages;
  std::vector<int> shipped;

private:
  std::string text_;
};

const std::string function = R"(
@table = addrspace(1) global [4 x i32] [i32 1, i32 2, i32 3, i32 5]
@last = addrspace(1) global i32 0
define internal i32 @pick(i32 %i) noinline {
  %j = and i32 %i, 3
  %p = getelementptr i32, ptr addrspace(1) @table, i32 %j
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}
define i32 @f(i32 %a, i16 %b) {
  %w = sext i16 %b to i32
  %t = call i32 @pick(i32 %a)
  %m = mul i32 %w, %t
  store i32 %m, ptr addrspace(1) @last
  %r = sub i32 %m, %a
  ret i32 %r
})";

/// Stores `x * y + z`.
std::string multiplyAdd(std::string_view flags) {
  return fmt::format(R"(define ptx_kernel void @k(float %x, float %y, float %z, ptr %out) {{
  %p = fmul {0} float %x, %y
  %s = fadd {0} float %p, %z
  store float %s, ptr %out
  ret void
}})",
                     flags);
}

/// 4097 * 4097 is 16785409, and rounds to 16785408.
const Words cancelling{"--arg=0=4097", "--arg=1=4097", "--arg=2=-16785408", "--arg=3=1xf32"};

TEST_F(Shipped, DeviceFunctionRunsWithItsOwnCalleesAndGlobals) {
  llc(function);
  const Words arguments{"--arg=0=7", "--arg=1=-10"};
  EXPECT_THAT(outputOf(shipped.at(0), arguments, "result0"), ElementsAre((-10 * 5) - 7));
  plant("0, 5\\}", "0, 6}");
  EXPECT_THAT(outputOf(shipped.at(0), arguments, "result0"), ElementsAre((-10 * 6) - 7));
}

TEST_F(Shipped, FaultInLlcIsLaidOnItsBackEnd) {
  llc(function);
  for (const auto &[pattern, replacement] :
       {std::pair("ld.param.s16", "ld.param.u16"), std::pair(R"(st\.global.*)", "")}) {
    plant(pattern, replacement);
    const Answer answer(log, {});
    EXPECT_EQ(answer.report.at("last"), shipped.at(0)) << answer.summary();
    EXPECT_THAT(answer.summary(), testing::StartsWith("The back end, from stage"));
    EXPECT_THAT(passesThatAre(answer, "blamed"),
                AllOf(Contains("nvptx-isel"), Not(Contains("separate-const-offset-from-gep"))));
    EXPECT_TRUE(answer.report.at("culprit").at("permitted").is_null());
  }
}

TEST_F(Shipped, RightPtxClearsThePassesThatAReplayDoesNotShare) {
  compile({"clang++-22", "--cuda-device-only", "--cuda-gpu-arch=sm_80", "--cuda-feature=+ptx80",
           "-nocudainc", "-nocudalib", "-O2", "-S", "-o-", "-mllvm=-print-before-all",
           "-mllvm=-print-after-all", "-mllvm=-print-module-scope", program("kernels.cu")});
  std::vector<double> in(40);
  std::vector<double> out(40);
  for (size_t i = 0; i < in.size(); ++i) {
    in[i] = static_cast<double>(i);
    out[i] = (in[i] * 3) + 0.5;
  }
  const Words options{"--entry=scale", "--block=32", "--arg=0=" + npy("in", ElementType::F32, in),
                      "--arg=1=40xf32", "--arg=2=40"};
  EXPECT_EQ(outputOf(shipped.at(0), options, "arg1"), out);

  const Answer alone(log, options);
  EXPECT_EQ(alone.verdict(), "partial");
  EXPECT_THAT(alone.unchecked(), Each(HasSubstr("shared-lowering")));
  EXPECT_THAT(passesThatAre(alone, "unchecked"),
              testing::IsSupersetOf({"nvptx-isel", "(shipped PTX)"}));
  EXPECT_THAT(passesThatAre(alone, "cleared"), Contains("register-coalescer"));
  EXPECT_EQ(
      Answer(log, options + Words{"--expect=arg1=" + npy("out", ElementType::F32, out)}).verdict(),
      "agree");
}

TEST_F(Shipped, FunctionThatReadsItsThreadsNumberIsLaunched) {
  llc(R"(define void @k(ptr %out) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr i32, ptr %out, i32 %i
  store i32 %i, ptr %p
  ret void
})");
  EXPECT_THAT(outputOf(shipped.at(0), {"--block=3", "--arg=0=3xi32"}, "arg0"),
              ElementsAre(0, 1, 2));
}

TEST_F(Shipped, PtxThatIsCalledInAnotherWayIsRefused) {
  llc(multiplyAdd(""));
  for (const auto &[pattern, replacement, reason] :
       {std::tuple(R"(\.[fb]32 k_param_2)", ".b64 k_param_2", "(4, 4, 8, 8) bytes"),
        std::tuple(R"(\.entry k)", ".entry other",
                   "no module of shipped PTX defines the kernel @k"),
        std::tuple(R"((\.visible[^{]*\{))",
                   ".extern .shared .b8 more[];\n$1\n.reg .b32 %x;\nld.shared.b32 %x, [more];",
                   "dynamic shared memory")}) {
    plant(pattern, replacement);
    const Finished finished = replay(shipped.at(0), cancelling);
    EXPECT_EQ(finished.status, 3);
    EXPECT_THAT(finished.out + finished.err, HasSubstr(reason));
    const Answer answer(log, cancelling);
    EXPECT_EQ(answer.status, 3);
    EXPECT_THAT(passesThatAre(answer, "cleared"), Not(Contains("nvptx-isel")));
  }
}

TEST_F(Shipped, FusionIsFoundAndPermittedOnlyWithLeave) {
  llc(multiplyAdd(""));
  EXPECT_EQ(Answer(log, cancelling).status, 3);
  // Without a rounding, ptxas may fuse the two.
  plant(R"(mul\.rn([^]*)add\.rn)", "mul$1add");
  EXPECT_THAT(outputOf(shipped.at(0), cancelling, "arg3"), ElementsAre(1));
  const Answer forbidden(log, cancelling);
  EXPECT_EQ(forbidden.report.at("last"), shipped.at(0));
  EXPECT_THAT(forbidden.summary(), HasSubstr("fused multiply-add"));
  EXPECT_TRUE(forbidden.report.at("culprit").at("permitted").is_null());

  record({"llc-22", "-mtriple=nvptx64", "-fp-contract=fast", folder.write("k.ll", multiplyAdd("")),
          "-o", folder / "k.ptx"});
  const Answer allowed(folder / "run.irdb", cancelling);
  EXPECT_EQ(allowed.report.at("last"), shipped.at(0));
  EXPECT_EQ(allowed.report.at("culprit").at("permitted"), "the command allows contraction");
}

TEST_F(Shipped, LeaveToFuseExcusesNoOtherFault) {
  llc(multiplyAdd("contract"));
  EXPECT_EQ(Answer(log, {}).status, 3);
  plant(R"(fma\.rn\.f32\s+(\S+), (\S+), (\S+), (\S+);)", "fma.rn.f32 $1, $2, $4, $3;");
  const Answer answer(log, {});
  EXPECT_EQ(answer.report.at("last"), shipped.at(0));
  EXPECT_TRUE(answer.report.at("culprit").at("permitted").is_null());
}

TEST_F(Shipped, DoesNotHideThatAPassOnIrMadeItUndefined) {
  const auto dump = [](std::string_view pass, std::string_view flags) {
    return fmt::format("; *** IR Dump After {} on [module] ***\n; ModuleID = 'm'\n"
                       "define i32 @f(i32 %x) {{\n  %y = add{} i32 %x, 1\n  ret i32 %y\n}}\n",
                       pass, flags);
  };
  const std::string ptx = runProgram({"llc-22", "-mtriple=nvptx64"}, dump("BPass", " nsw")).out;
  use(fmt::format("{}{}{}{}{}", dump("APass", ""), dump("BPass", " nsw"), shippedPtxHeader, ptx,
                  shippedPtxEnd));
  EXPECT_EQ(Answer(log, {"--arg=0=2147483647"}).verdict(), "culprit 2");
  EXPECT_EQ(Answer(log, {}).verdict(), "culprit 2");
  EXPECT_EQ(replay(3, {"--arg=0=1", "--check-undefined"}).status, 3);
}

TEST_F(Shipped, ModulesOfMlirWithOneKernelNameAreToldApart) {
  const std::string pipeline =
      "--pass-pipeline=builtin.module(gpu-kernel-outlining,nvvm-attach-target{chip=sm_80 "
      "features=+ptx80},gpu.module(convert-gpu-to-nvvm),reconcile-unrealized-casts,"
      "gpu-module-to-binary{format=bin})";
  record({"mlir-opt-22", program("two_launches.mlir"), "-o", folder / "out.mlir", pipeline});
  if (!std::filesystem::exists(folder / "out.mlir"))
    GTEST_SKIP() << "mlir-opt finds no ptxas";
  ASSERT_EQ(shipped.size(), 2);
  EXPECT_THAT(outputOf(shipped[1], {"--arg=0=32xi32=5"}, "arg0"), Each((5 + 1234) * 4321));
  EXPECT_EQ(Answer(log, {}).verdict(), "partial");
  plant("1234", "1235");
  EXPECT_THAT(outputOf(shipped[1], {"--arg=0=32xi32=5"}, "arg0"), Each((5 + 1235) * 4321));
  EXPECT_EQ(Answer(log, {}).verdict(), fmt::format("culprit {}", shipped[0]));
  plant("4321", "4322");
  EXPECT_EQ(Answer(log, {}).verdict(), fmt::format("culprit {}", shipped[1]));
}

TEST_F(Shipped, DispatchOfIreeRunsFromItsLinkedExecutable) {
  const std::string iree = buildPath("producers/bin/iree-compile");
  if (!std::filesystem::exists(iree))
    GTEST_SKIP() << "IREE is not installed";
  const std::string source = R"(
func.func @"one.step"(%x: tensor<64xi32>) -> tensor<64xi32> {
  %term = arith.constant dense<1234> : tensor<64xi32>
  %y = arith.addi %x, %term : tensor<64xi32>
  return %y : tensor<64xi32>
}
func.func @other(%x: tensor<64xi32>) -> tensor<64xi32> {
  %y = arith.muli %x, %x : tensor<64xi32>
  return %y : tensor<64xi32>
})";
  record({iree, folder.write("in.mlir", source), "--iree-hal-target-device=cuda",
          "--iree-cuda-target=sm_80", "-o", folder / "out.vmfb"});
  ASSERT_EQ(shipped.size(), 1);
  // Later stages hold the PTX again, without the planted fault.
  const Words options{"--search-time=0", fmt::format("--from={}", shipped[0] - 30),
                      fmt::format("--to={}", shipped[0])};
  const Answer sound(log, options);
  EXPECT_EQ(sound.status, 3);
  EXPECT_THAT(sound.unchecked(), Contains(fmt::format("{} shared-lowering", shipped[0])));
  plant("1234", "1235");
  const Answer answer(log, options);
  EXPECT_EQ(answer.verdict(), fmt::format("culprit {}", shipped[0]));
  EXPECT_THAT(answer.summary(), HasSubstr("LLVM's optimizer or back end, which the log does not"));
}

TEST_F(Shipped, TritonsFusedReductionIsSoundAndAFaultInItIsFound) {
  if (!triton("dot"))
    GTEST_SKIP() << "Triton is not installed";
  const Words options{"--arg=0=128xf32", "--arg=1=128xf32", "--arg=2=1xf32"};
  EXPECT_THAT(
      outputOf(shipped.at(0), {"--arg=0=128xf32=2", "--arg=1=128xf32=3", "--arg=2=1xf32"}, "arg2"),
      ElementsAre(128 * 2 * 3));
  const Answer sound(log, options);
  EXPECT_EQ(sound.verdict(), "partial");
  EXPECT_EQ(sound.statuses().back(), "ok");
  plant(R"(bar\.sync\s+0;)", "");
  EXPECT_THAT(replay(shipped.at(0), options).out, HasSubstr("shared-memory race"));
  plant(R"(add\.f32)", "sub.f32");
  const Answer answer(log, options);
  EXPECT_EQ(answer.report.at("last"), shipped.at(0));
  EXPECT_TRUE(answer.report.at("culprit").at("permitted").is_null());
}

TEST_F(Shipped, AValueThatTritonsLoweringWouldDeleteCanStillRepairAStage) {
  if (!triton("add_product"))
    GTEST_SKIP() << "Triton is not installed";
  const auto storingSum = [](const char *addend) {
    return fmt::format(R"(module {{
  tt.func public @f(%x: !tt.ptr<f32>, %out: !tt.ptr<f32>) {{
    %a = tt.load %x : !tt.ptr<f32>
    %square = arith.mulf %a, %a : f32
    %sum = arith.addf %a, {} : f32
    tt.store %out, %sum : !tt.ptr<f32>
    tt.return
  }}
}})",
                       addend);
  };
  const auto dump = [&](const char *pass, const char *addend) {
    return fmt::format("// -----// IR Dump After {0} ({0}) //----- //\n{1}\n\n", pass,
                       storingSum(addend));
  };
  const Answer answer(folder.write("two.log", dump("triton-a", "%square") + dump("triton-b", "%a")),
                      {"--arg=0=1xf32", "--arg=1=1xf32", "--grid=1"});
  EXPECT_EQ(answer.report.at("culprit").at("operation").at("repair"),
            "with %square in place of %a");
}

TEST_F(Shipped, TritonsFusionThatOverflowsIsPermitted) {
  if (!triton("below_max"))
    GTEST_SKIP() << "Triton is not installed";
  // The product rounds down by 321, and exp(321) is no float.
  const Answer answer(log, {"--arg=0=128xf32=100001", "--arg=1=128xf32=100001", "--arg=2=128xf32"});
  EXPECT_EQ(answer.report.at("last"), shipped.at(0));
  EXPECT_THAT(answer.summary(), HasSubstr("fused multiply-add"));
  EXPECT_EQ(answer.report.at("culprit").at("permitted"), "Triton allows contraction by default");
}

TEST_F(Shipped, TritonsFusionInASumThatCancelsIsPermitted) {
  if (!triton("add_product"))
    GTEST_SKIP() << "Triton is not installed";
  const Answer answer(log, {"--arg=0=1xf32=4097", "--arg=1=1xf32=4097", "--arg=2=1xf32=-16785408"});
  EXPECT_EQ(answer.report.at("last"), shipped.at(0));
  EXPECT_THAT(answer.report.at("culprit").at("reason").get<std::string>(),
              HasSubstr("is 1, not 0"));
  EXPECT_EQ(answer.report.at("culprit").at("permitted"), "Triton allows contraction by default");
}

} // namespace
} // namespace irscope::test
