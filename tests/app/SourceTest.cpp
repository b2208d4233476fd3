#include "core/support/Text.h"
#include "tests/app/Running.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace irscope::test {
namespace {

using nlohmann::json;
using namespace testing;

/// The first line of a stage that holds `text`.
std::string lineWith(const std::string &log, int stage, std::string_view text) {
  const std::string shown = runIrscope({"show", log, std::to_string(stage)}).out;
  return std::to_string(std::count(shown.begin(), shown.begin() + shown.find(text), '\n') + 1);
}

class Source : public Test {
protected:
  std::string logOf(const std::string &pipeline, const Words &flags = {}) {
    Words command{"mlir-opt-22",
                  program,
                  "--pass-pipeline=builtin.module(" + pipeline + ")",
                  "--mlir-print-ir-after-all",
                  "--mlir-print-debuginfo",
                  "--mlir-disable-threading"};
    command.insert(command.end(), flags.begin(), flags.end());
    return folder.write("passes.log", runProgram(command).err);
  }

  ScratchFolder folder;
  std::string program = folder.write("k.mlir", R"(func.func @other(%x: f32) -> f32 {
  %0 = arith.addf %x, %x : f32
  %1 = arith.addf %x, %x : f32
  return %1 : f32
}
func.func @f(%m: memref<8xf32>, %x: f32) {
  %dead = arith.negf %x : f32
  affine.for %i = 0 to 3 {
    affine.store %x, %m[%i * 2 + 1] : memref<8xf32>
  }
  return
}
)");
};

TEST_F(Source, ShowsResolvedOnTheSameLinesAndRawInAPipe) {
  const std::string log = logOf("symbol-dce");
  const std::string raw = runIrscope({"show", log, "1"}).out;
  EXPECT_EQ(runProgram({"mlir-opt-22"}, raw).status, 0);
  const std::string resolved = runIrscope({"show", log, "1", "--locations", "resolved"}).out;
  EXPECT_THAT(splitLines(resolved).at(std::stoi(lineWith(log, 1, "affine.for")) - 1),
              EndsWith("affine.for %arg2 = 0 to 3 {  // k.mlir:8:3"));
  EXPECT_THAT(resolved, EndsWith("}\n"));
}

TEST_F(Source, ADiffLeavesLocationsOutUnlessAsked) {
  const std::string log = logOf("symbol-dce,cse,strip-debuginfo");
  const std::string diff = runIrscope({"diff", log, "2"}).out;
  EXPECT_THAT(diff,
              AllOf(HasSubstr("arith.negf %arg1 : f32  // k.mlir:7:11\n"), Not(HasSubstr("loc"))));
  EXPECT_EQ(reportOf({"diff", log, "3"})["added"], 0);
  EXPECT_THAT(runIrscope({"diff", log, "3"}).out, HasSubstr("Only locations or names differ"));
  EXPECT_THAT(runIrscope({"diff", log, "3", "--locations", "--brackets"}).out,
              HasSubstr("-    return  // [-k.mlir:11:3-]\n"));
  EXPECT_THAT(runIrscope({"diff", log, "3", "--text"}).out, HasSubstr("return loc(#loc"));
}

TEST_F(Source, ALineLeadsToItsSourceAndAcrossALowering) {
  for (const Words &flags : {Words{}, {"--mlir-print-ir-module-scope"}}) {
    // Stages 2 and 3 are on the other function, and 4 and 5 on this one.
    const std::string log = logOf("symbol-dce,func.func(cse,lower-affine)", flags);
    const json report = reportOf({"show", log, "4", "--line", lineWith(log, 4, "affine.store")});
    EXPECT_EQ(report["source"], program + ":9");
    EXPECT_THAT(report["frames"][0]["text"].get<std::string>(), HasSubstr("%m[%i * 2 + 1]"));
    EXPECT_EQ(report["before"]["stage"], 4);
    EXPECT_EQ(report["before"]["basis"], "same");
    EXPECT_EQ(report["after"]["stage"], 5);
    EXPECT_EQ(report["after"]["basis"], "source");
    Words lines;
    for (const json &line : report["after"]["lines"])
      lines.push_back(line["line"].dump());
    EXPECT_THAT(lines, AllOf(Contains(lineWith(log, 5, "arith.muli")),
                             Contains(lineWith(log, 5, "memref.store")),
                             Not(Contains(lineWith(log, 5, "scf.for")))));

    const json dead = reportOf({"show", log, "1", "--line", lineWith(log, 1, "arith.negf")});
    EXPECT_EQ(dead["after"], json({{"stage", 4}, {"basis", "none"}, {"lines", json::array()}}));
    EXPECT_EQ(runIrscope({"show", log, "1", "--line", "9999"}).status, 2);
  }
}

TEST_F(Source, AHoistedLineIsFoundWithoutLocations) {
  const std::string log =
      folder.write("licm.log", mlirLog(R"(func.func @f(%m: memref<8xf32>, %x: f32) {
    affine.for %i = 0 to 8 {
      affine.store %x, %m[%i] : memref<8xf32>
      %y = arith.negf %x : f32
      affine.store %y, %m[%i] : memref<8xf32>
    }
    return })",
                                       "symbol-dce,loop-invariant-code-motion"));
  const json after =
      reportOf({"show", log, "1", "--line", lineWith(log, 1, "arith.negf")})["after"];
  EXPECT_EQ(after["basis"], "moved");
  EXPECT_EQ(after["lines"][0]["line"].dump(), lineWith(log, 2, "arith.negf"));
}

TEST_F(Source, ALineLeadsToItsPtx) {
  const std::string log = folder.write("k.log", R"(// -----// IR Dump After A (a) //----- //
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%m: memref<2xf32>, %x: f32) kernel {
      %i = gpu.thread_id x
      %y = arith.divf %x, %x : f32
      memref.store %y, %m[%i] : memref<2xf32>
      gpu.return
    }
  }
}
)");
  const json line = reportOf({"show", log, "1", "--line", "5", "--ptx"})["ptx"][0]["lines"].back();
  EXPECT_THAT(line["text"].get<std::string>(), StartsWith("div."));
  EXPECT_THAT(splitLines(runIrscope({"ptx", log, "1"}).out).at(line["line"].get<int>() - 1),
              HasSubstr("div."));
}

TEST_F(Source, OnlyARegularFileOfTextIsRead) {
  const std::string binary = folder.write("binary", std::string("a\0b\n", 4));
  for (const std::string &file : {folder.path().string(), binary, (folder / "gone").string()}) {
    const std::string log =
        folder.write("a.mlir", fmt::format("module {{\n  a.a loc(\"{}\":1:1)\n}}\n", file));
    const json frame = reportOf({"show", log, "1", "--line", "2"})["frames"][0];
    EXPECT_EQ(frame["file"], file);
    EXPECT_EQ(frame["text"], nullptr);
  }
}

/// The comment of each line of a function.
Words sourcesIn(const std::string &log, int stage, const std::string &function) {
  const std::string text =
      runIrscope({"show", log, std::to_string(stage), "--locations", "resolved"}).out;
  const size_t start = text.find('\n', text.find("@" + function + "(ptr noundef %"));
  Words sources;
  for (const std::string_view line :
       splitLines(std::string_view(text).substr(start, text.find("\n}", start) - start)))
    if (line.starts_with("  "))
      sources.emplace_back(line.substr(std::min(line.find("  ; "), line.size())));
  return sources;
}

// The dumps of the module give other nodes the numbers that a function's dump has.
TEST_F(Source, AFunctionsDumpGetsTheLocationsThatModuleScopeShows) {
  const std::string ir =
      runProgram({"clang-22", "-xc", "-g", "-O1", "-Xclang", "-disable-llvm-passes", "-S",
                  "-emit-llvm", "-o", "-", "-"},
                 "int first(int x) { int y = x;\n return y * 8; }\n"
                 "int f(int *p, int n) {\n int s = *p;\n if (n > 2)\n s += p[n] * 4;\n return s; }")
          .out;
  Words command{"opt-22", "-disable-output", "-print-after-all",
                "-passes=forceattrs,function(sroa,early-cse),globalopt"};
  const std::string alone = folder.write("alone.log", runProgram(command, ir).err);
  command.emplace_back("-print-module-scope");
  const std::string whole = folder.write("whole.log", runProgram(command, ir).err);
  for (const int stage : {4, 5}) {
    const Words expected = sourcesIn(whole, stage, "f");
    const Words carried = sourcesIn(alone, stage, "f");
    ASSERT_EQ(carried.size(), expected.size());
    for (size_t line = 0; line < carried.size(); ++line)
      EXPECT_THAT(carried[line], AnyOf(expected[line], IsEmpty()));
    EXPECT_THAT(carried, IsSupersetOf({"  ; <stdin>:5:8", "  ; <stdin>:6:12", "  ; <stdin>:7:2"}));
  }
  EXPECT_EQ(reportOf({"show", alone, "4", "--line", lineWith(alone, 4, "mul")})["inferred"], true);
}

} // namespace
} // namespace irscope::test
