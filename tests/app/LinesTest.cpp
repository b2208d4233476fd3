// The lines of a stage in its PTX, and in the report of a fault. Each expected line is found by
// searching what `show` prints.

#include "tests/app/Running.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>
#include <sstream>

namespace irscope::test {
namespace {

using namespace testing;
using nlohmann::json;

Words linesIn(const std::string &text) {
  Words lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);)
    lines.push_back(line);
  return lines;
}

bool has(const std::string &text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

class Lines : public Test {
protected:
  void use(const std::string &name, std::string_view text) { log = folder.write(name, text); }

  Finished irscope(const std::string &command, int stage, const Words &options = {}) const {
    Words words{"env",
                "TRITON_PYTHON=" + buildPath("producers/bin/python").string(),
                "IREE_OPT=" + buildPath("producers/bin/iree-opt").string(),
                buildPath("bin/irscope"),
                command,
                log};
    if (stage != 0)
      words.push_back(std::to_string(stage));
    words.insert(words.end(), options.begin(), options.end());
    return runProgram(words);
  }

  /// The first line of the stage that has `part`.
  int lineOf(int stage, std::string_view part) const {
    const Words lines = linesIn(irscope("show", stage).out);
    const auto found = std::ranges::find_if(lines, [&](auto &line) { return has(line, part); });
    EXPECT_NE(found, lines.end()) << part << " in stage " << stage;
    return static_cast<int>(found - lines.begin()) + 1;
  }

  json faulted(int stage, Words options = {}) const {
    options.insert(options.end(), {"--json", "--device=cpu"});
    json report = json::parse(irscope("replay", stage, options).out);
    EXPECT_EQ(report["status"], "fault") << report["reason"];
    return report;
  }

  /// The lines that `.loc` gives the instructions which start so.
  std::set<int> linesGiven(int stage, std::string_view instruction,
                           const Words &options = {}) const {
    const Finished ptx = irscope("ptx", stage, options);
    EXPECT_EQ(ptx.status, 0) << ptx.err;
    std::set<int> lines;
    int current = 0;
    for (const std::string &line : linesIn(ptx.out)) {
      std::istringstream words(line);
      std::string first;
      words >> first;
      if (int file = 0; first == ".loc")
        words >> file >> current;
      else if (first.starts_with(instruction))
        lines.insert(current);
    }
    return lines;
  }

  static bool hasProducers() { return exists(buildPath("producers/bin/python")); }

  ScratchFolder folder;
  std::string log;
};

/// A pass on functions dumps `@shift` alone, and its twin comes first in the module.
constexpr std::string_view twins = R"(
func.func @twin(%from: memref<8xf32>, %to: memref<8xf32>) {
  %one = arith.constant 1 : index
  affine.for %i = 0 to 8 {
    %next = arith.addi %i, %one : index
    %x = memref.load %from[%next] : memref<8xf32> loc("twin.py":3:1)
    memref.store %x, %to[%i] : memref<8xf32>
  }
  return
}
func.func @shift(%from: memref<8xf32>, %to: memref<8xf32>) {
  %one = arith.constant 1 : index
  affine.for %i = 0 to 8 {
    %next = arith.addi %i, %one : index
    %x = memref.load %from[%next] : memref<8xf32> loc("model.py":41:7)
    memref.store %x, %to[%i] : memref<8xf32>
  }
  return
})";

TEST_F(Lines, AFaultHasTheLineOfAFunctionsDumpInEitherForm) {
  for (const std::string form : {"--mlir-print-op-generic=0", "--mlir-print-op-generic"}) {
    use("twins.log", mlirLog(twins, "func.func(lower-affine)",
                             {"--mlir-print-ir-after-all", "--mlir-disable-threading",
                              "--mlir-print-debuginfo", form}));
    const json report = faulted(2, {"--entry=shift"});
    const int line = lineOf(2, "memref.load");
    EXPECT_EQ(report["fault"]["line"], line);
    EXPECT_THAT(report["fault"]["text"].get<std::string>(),
                AllOf(HasSubstr("memref.load"), Not(HasSubstr("loc("))));
    EXPECT_EQ(report["fault"]["source"], "model.py:41");
    EXPECT_EQ(report["fault"]["argument"], "arg0");
    EXPECT_THAT(report["reason"].get<std::string>(),
                AllOf(HasSubstr("element 8 of argument 0, which has 8 f32 elements"),
                      HasSubstr(fmt::format("(line {}, model.py:41)", line)), Not(HasSubstr("PTX")),
                      Not(HasSubstr("0x"))));

    const json elsewhere = faulted(2, {"--entry=twin"})["fault"];
    EXPECT_EQ(elsewhere["line"], nullptr);
    EXPECT_EQ(elsewhere["source"], "twin.py:3");
    EXPECT_THAT(linesGiven(2, "ld.b32", {"--entry=twin", "--host"}), ElementsAre(0));
  }
}

TEST_F(Lines, UndefinedBehaviourHasItsOperationAndArgument) {
  use("twins.mlir", twins);
  const json report = faulted(1, {"--entry=twin", "--check-undefined"});
  EXPECT_THAT(report["reason"].get<std::string>(), StartsWith("undefined behaviour"));
  EXPECT_EQ(report["fault"]["line"], lineOf(1, "twin.py"));
  EXPECT_EQ(report["fault"]["argument"], "from");
}

TEST_F(Lines, PoisonInAnOutputHasTheOperationThatMadeIt) {
  use("wrap.mlir", R"(func.func @f(%a: i32) -> i32 {
  %sum = arith.addi %a, %a overflow<nsw> : i32
  %twice = arith.xori %sum, %a : i32
  return %twice : i32
})");
  const json report = faulted(1, {"--arg=0=2000000000", "--check-undefined"});
  EXPECT_EQ(report["fault"]["line"], 2);
  EXPECT_EQ(report["fault"]["argument"], nullptr);
  EXPECT_EQ(json::parse(irscope("replay", 1, {"--arg=0=2", "--json"}).out)["fault"], nullptr);
}

TEST_F(Lines, ARaceHasBothAccesses) {
  use("race.mlir", R"(module attributes {gpu.container_module} {
gpu.module @kernels {
gpu.func @reverse(%out: memref<64xi32>) workgroup(%tile: memref<64xi32, #gpu.address_space<workgroup>>) kernel {
  %t = gpu.thread_id x
  %last = arith.constant 63 : index
  %value = arith.index_cast %t : index to i32
  memref.store %value, %tile[%t] : memref<64xi32, #gpu.address_space<workgroup>>
  %other = arith.subi %last, %t : index
  %read = memref.load %tile[%other] : memref<64xi32, #gpu.address_space<workgroup>>
  memref.store %read, %out[%t] : memref<64xi32>
  gpu.return
}
}
})");
  const json fault = faulted(1, {"--block=64"})["fault"];
  EXPECT_THAT((std::vector<json>{fault["line"], fault["other"]["line"]}),
              UnorderedElementsAre(7, 9));
}

TEST_F(Lines, TheBodyOfALinalgOperationKeepsItsLinesAndTheSourceIsInterleaved) {
  const std::string source = folder.write("model.py", "import x\ny = a / b  # \xC3\xBC\n");
  use("generic.mlir", fmt::format(R"(#id = affine_map<(i) -> (i)>
func.func @f(%a: tensor<64xf32>, %b: tensor<64xf32>) -> tensor<64xf32> {{
  %y = linalg.generic {{indexing_maps = [#id, #id], iterator_types = ["parallel"]}}
      ins(%a : tensor<64xf32>) outs(%b : tensor<64xf32>) {{
  ^bb0(%p: f32, %q: f32):
    %ratio = arith.divf %p, %q : f32 loc("{}":2:5)
    %rest = arith.subf %ratio, %q : f32
    linalg.yield %rest : f32
  }} -> tensor<64xf32>
  return %y : tensor<64xf32>
}})",
                                  source));
  EXPECT_THAT(linesGiven(1, "div.rn.f32"), ElementsAre(6));
  EXPECT_THAT(linesGiven(1, "sub.rn.f32"), ElementsAre(7));
  EXPECT_THAT(irscope("ptx", 1).out, Not(HasSubstr("arith.divf")));
  EXPECT_THAT(irscope("ptx", 1, {"--interleave"}).out,
              HasSubstr("\t// model.py:2: y = a / b  # ??\n"
                        "\t// line 6: %ratio = arith.divf %p, %q : f32\n\tdiv.rn.f32"));
}

TEST_F(Lines, TheDumpOfAnLlvmLoopIsFoundInItsOwnFunction) {
  const auto function = [](std::string_view name) {
    return fmt::format(R"(define void @{}(ptr %to) {{
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %to, i64 %i
  store i32 7, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 5
  br i1 %more, label %loop, label %done
done:
  ret void
}}
)",
                       name);
  };
  use("loops.log",
      runProgram({"opt-22", "-passes=globaldce,function(loop(indvars))", "-print-after-all",
                  "-disable-output", folder.write("in.ll", function("first") + function("second"))})
          .err);
  int checked = 0;
  const json stages = json::parse(irscope("passes", 0, {"--json"}).out)["stages"];
  for (const json &stage : stages) {
    if (stage["pass"] != "IndVarSimplifyPass")
      continue;
    const int index = stage["index"];
    for (const std::string entry : {"first", "second"}) {
      const json fault = faulted(index, {"--entry", entry, "--arg=0=4xi32"})["fault"];
      EXPECT_EQ(fault["line"], stage["symbol"] == entry ? json(lineOf(index, "store")) : json());
      EXPECT_EQ(fault["argument"], "to");
      ++checked;
    }
  }
  EXPECT_EQ(checked, 4);
}

TEST_F(Lines, AnOutdatedIntrinsicKeepsItsLine) {
  use("old.ll", R"(define ptx_kernel void @k(ptr %p) {
  store i32 1, ptr %p
  call void @llvm.nvvm.barrier0()
  store i32 2, ptr %p
  ret void
}
declare void @llvm.nvvm.barrier0()
)");
  EXPECT_THAT(linesGiven(1, "bar.sync"), ElementsAre(3));
  EXPECT_THAT(linesGiven(1, "st."), ElementsAre(2, 4));
}

TEST_F(Lines, PtxHasItsOwnLinesWhateverItsDirectivesSay) {
  const std::string ptx = R"(.version 8.0
.target sm_75
.address_size 64
.visible .entry k(.param .u64 out) {
  .reg .b64 %rd;
  ld.param.u64 %rd, [out];
  .loc 1 30 2
  // begin inline asm
  .loc 1 31 2
  st.global.u32 [%rd+-4], 1;
  // end inline asm
  ret;
}
.file 1 "kernel.cu"
)";
  use("k.ptx", ptx);
  const json report = faulted(1, {"--arg=0=4xi32"});
  EXPECT_EQ(report["fault"]["line"], 10);
  EXPECT_EQ(report["fault"]["source"], "kernel.cu:30");
  EXPECT_THAT(report["reason"].get<std::string>(), HasSubstr("element -1 of argument 0 (`out`)"));
  EXPECT_EQ(irscope("ptx", 1).out, ptx);
}

TEST_F(Lines, IreesDispatchesKeepTheirLinesThroughTheRewrite) {
  log = sourcePath("sample_dumps/iree-columns.log");
  int checked = 0;
  const json stages = json::parse(irscope("passes", 0, {"--json"}).out)["stages"];
  for (const int stage : {1, static_cast<int>(stages.size())}) {
    const Words shown = linesIn(irscope("show", stage).out);
    for (const int line : linesGiven(stage, "sub.rn.f32")) {
      EXPECT_THAT(shown.at(line - 1), HasSubstr("arith.subf"));
      ++checked;
    }
  }
  EXPECT_GE(checked, 2);
}

TEST_F(Lines, TheyComeThroughIreeOpt) {
  if (!hasProducers())
    GTEST_SKIP() << "scripts/setup-producers installs IREE";
  use("torch.mlir", R"(!v = !torch.vtensor<[64],f32>
func.func @main(%x: !v, %y: !v) -> !v {
  %product = torch.aten.mul.Tensor %x, %y : !v, !v -> !v loc("model.py":9:1)
  %ratio = torch.aten.div.Tensor %product, %y : !v, !v -> !v
  return %ratio : !v
})");
  EXPECT_THAT(linesGiven(1, "mul.rn.f32"), ElementsAre(3));
  EXPECT_THAT(linesGiven(1, "div.rn.f32"), ElementsAre(4));
}

TEST_F(Lines, ATritonKernelsFaultHasThePythonLineAndTheArgument) {
  if (!hasProducers())
    GTEST_SKIP() << "scripts/setup-producers installs Triton";
  const std::string script = folder.write("shift.py", R"(import triton, triton.language as tl
from triton.backends.compiler import GPUTarget
@triton.jit
def copy(source, target):
    at = tl.arange(0, 128)
    values = tl.load(source + at + 1)
    tl.store(target + at, values)
code = triton.compiler.ASTSource(copy, {"source": "*fp32", "target": "*fp32"})
triton.compile(code, GPUTarget("cuda", 80, 32))
)");
  use("copy.log", runProgram({"env", "MLIR_ENABLE_DUMP=1", "TRITON_ALWAYS_COMPILE=1",
                              "TRITON_CACHE_DIR=" + (folder / "cache").string(),
                              buildPath("producers/bin/python"), script})
                      .err);
  const int last = json::parse(irscope("passes", 0, {"--json"}).out)["stages"].size();
  for (const auto &[stage, load] : {std::pair(1, "tt.load"), std::pair(last - 1, "ld.global")}) {
    const json fault = faulted(stage, {"--arg=0=128xf32", "--arg=1=128xf32"})["fault"];
    EXPECT_EQ(fault["line"], lineOf(stage, load));
    EXPECT_EQ(fault["source"], script + ":6");
    EXPECT_EQ(fault["argument"], "source");
  }
}

TEST_F(Lines, BisectQuotesTheOperationOfTheStageThatFaults) {
  const auto dump = [](std::string_view pass, int index) {
    return fmt::format(R"(// -----// IR Dump After {0} ({0}) //----- //
func.func @f(%data: memref<4xi32>) -> i32 {{
  %at = arith.constant {1} : index
  %{0} = memref.load %data[%at] : memref<4xi32> loc("model.py":5:1)
  return %{0} : i32
}}

)",
                       pass, index);
  };
  use("bad.log", dump("a", 3) + dump("b", 4) + dump("c", 4) + dump("d", 4));
  const json report = json::parse(irscope("bisect", 0, {"--json", "--no-cache"}).out);
  EXPECT_THAT(report["culprit"]["reason"].dump(),
              AllOf(HasSubstr("`%b = memref.load %data[%at]` (model.py:5)"),
                    HasSubstr("element 4 of argument 0 (`data`)")));
}

} // namespace
} // namespace irscope::test
