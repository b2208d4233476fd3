#include "tests/replay/bisect/Pipelines.h"

#include "core/support/Files.h"
#include "tests/support/Expect.h"
#include "tests/support/Process.h"

#include <regex>

namespace irscope::test {
namespace {

using Command = std::vector<std::string>;

constexpr std::string_view header = "IR Dump After";

Command mlirOpt(const std::string &passes, const std::string &program = "mlir-opt-22") {
  return {program, "--pass-pipeline=builtin.module(" + passes + ")", "--mlir-print-ir-after-all",
          "--mlir-disable-threading"};
}

Command iree(const std::string &from, const std::string &to) {
  return {buildPath("producers/bin/iree-compile"),
          "--iree-hal-target-device=cuda",
          "--iree-cuda-target=sm_80",
          "--compile-from=" + from,
          "--compile-to=" + to,
          "--mlir-print-ir-after-all",
          "--mlir-disable-threading"};
}

/// Passes on the function of each dispatch.
Command ireeCodegen(const std::string &passes) {
  return mlirOpt("hal.executable(hal.executable.variant(builtin.module(func.func(" + passes +
                     "))))",
                 buildPath("producers/bin/iree-opt"));
}

Pipeline llvmPipeline(const std::string &name, const Command &printing) {
  Pipeline pipeline{
      name,
      "kernels.cu",
      {{"clang++-22", "--cuda-device-only", "--cuda-gpu-arch=sm_80", "--cuda-feature=+ptx80",
        "-nocudainc", "-nocudalib", "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"}},
      {"--block=32", "--arg=0=80xf32", "--arg=1=80xf32", "--arg=2=67"}};
  for (const char *passes :
       {"globaldce,function(early-cse,sroa)", "instcombine<no-verify-fixpoint>",
        "function(loop(loop-rotate))", "simplifycfg,gvn", "dse,adce"}) {
    Command &step = pipeline.steps.emplace_back(printing);
    step.insert(step.begin(), {"opt-22", "-S", std::string("-passes=") + passes});
  }
  return pipeline;
}

/// Gives whether there was a match.
bool edit(std::string &text, const Planting &planting) {
  std::string edited = std::regex_replace(text, std::regex(planting.pattern), planting.replacement,
                                          std::regex_constants::format_first_only);
  return std::exchange(text, std::move(edited)) != text;
}

int dumpCountOf(std::string_view log) {
  int count = 0;
  for (size_t at = 0; (at = log.find(header, at + 1)) != std::string_view::npos;)
    ++count;
  return count;
}

/// Edits the last dump that matches, and gives its number.
int editLastDump(std::string &log, const Planting &planting) {
  for (size_t end = log.size(), start = 0;
       (start = log.rfind(header, end - 1)) != std::string::npos; end = start) {
    if (std::string dump = log.substr(start, end - start); edit(dump, planting)) {
      log.replace(start, end - start, dump);
      return dumpCountOf(std::string_view(log).substr(0, start)) + 1;
    }
  }
  throw std::runtime_error("no dump matches " + planting.pattern);
}

} // namespace

const std::vector<Pipeline> &pipelines() {
  const Command toNvvm = mlirOpt("convert-scf-to-cf,nvvm-attach-target{chip=sm_80},"
                                 "gpu.module(convert-gpu-to-nvvm)");
  const Command toBinary =
      mlirOpt("gpu-to-llvm,reconcile-unrealized-casts,gpu-module-to-binary{format=isa}");
  static const std::vector<Pipeline> all{
      {"Linalg",
       "layer.mlir",
       {mlirOpt("func.func(cse,linalg-generalize-named-ops)"),
        mlirOpt("one-shot-bufferize{bufferize-function-boundaries "
                "function-boundary-type-conversion=identity-layout-map}"),
        mlirOpt("func.func(convert-linalg-to-parallel-loops)"),
        mlirOpt("func.func(scf-parallel-loop-tiling{parallel-loop-tile-sizes=4,4 "
                "no-min-max-bounds=true})"),
        mlirOpt("func.func(gpu-map-parallel-loops,convert-parallel-loops-to-gpu),"
                "gpu-kernel-outlining"),
        mlirOpt("lower-affine")}},
      {"Gpu",
       "reverse.mlir",
       {mlirOpt("cse,gpu-kernel-outlining"), mlirOpt("lower-affine"), toNvvm, toBinary,
        mlirOpt("canonicalize")},
       {"--timeout=3"}},
      {"Iree",
       "rows.mlir",
       {iree("start", "flow"), iree("flow", "stream"), iree("stream", "executable-configurations"),
        ireeCodegen("iree-llvmgpu-lower-executable-target"),
        ireeCodegen("iree-codegen-expand-gpu-ops,iree-llvmgpu-vector-lowering,canonicalize")}},
      {"IreeToPtx",
       "rows.mlir",
       {iree("start", "executable-targets"), iree("executable-targets", "hal")}},
      llvmPipeline("LlvmFunctions", {"-print-after-all"}),
      llvmPipeline("LlvmModules", {"-print-after-all", "-print-module-scope"}),
  };
  return all;
}

bool isInstalled(const Pipeline &pipeline) {
  const std::filesystem::path program = pipeline.steps.front().front();
  return program.is_relative() || std::filesystem::exists(program);
}

MadeLog makeLog(const Pipeline &pipeline, const Planting &planting, const ScratchFolder &folder) {
  MadeLog made;
  std::string log;
  std::string input = sourcePath("tests/replay/bisect/programs/" + pipeline.program);
  for (size_t step = 0; step < pipeline.steps.size(); ++step) {
    const std::string output = folder / fmt::format("step{}", step);
    Command command = pipeline.steps[step];
    command.insert(command.end(), {input, "-o", output});
    Finished finished = runProgram(command);
    if (finished.status != 0)
      throw std::runtime_error(command[0] + " failed: " + finished.err);
    if (step == planting.step && !planting.pattern.empty()) {
      made.plantedStage = dumpCountOf(log) + editLastDump(finished.err, planting);
      std::string result = must(readFile(output));
      if (!edit(result, planting))
        throw std::runtime_error("the output does not match " + planting.pattern);
      must(writeFile(output, result));
    }
    log += finished.err;
    input = output;
  }
  made.path = folder.write("compile.log", log);
  return made;
}

} // namespace irscope::test
