#include "tests/app/Running.h"

#include "core/support/Files.h"
#include "core/support/Text.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <nlohmann/json.hpp>

namespace irscope::test {
namespace {

std::string checked(const Finished &finished, int status) {
  if (finished.status != status)
    throw std::runtime_error(fmt::format("exit status {}: {}", finished.status, finished.err));
  return finished.out;
}

Words joined(Words first, const Words &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

} // namespace

std::string outputOf(const Words &command, std::string_view input) {
  return checked(runProgram(command, input), 0);
}

nlohmann::json reportOf(Words arguments, std::string_view input, int status) {
  return nlohmann::json::parse(
      checked(runIrscope(joined(std::move(arguments), {"--json"}), input), status));
}

std::string sourceText(std::string_view path) {
  return must(readFile(sourcePath(path)));
}

std::string mlirLog(std::string_view program, std::string_view pipeline, const Words &flags) {
  return runProgram(joined({"mlir-opt-22", "--mlir-disable-threading",
                            fmt::format("--pass-pipeline=builtin.module({})", pipeline)},
                           flags),
                    program)
      .err;
}

std::string unoptimized(std::string_view program) {
  return outputOf(
      {"clang-22", "-xc", "-", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o-"},
      program);
}

std::string llvmLog(std::string_view program, std::string_view passes, const Words &flags) {
  return runProgram(joined({"opt-22", "-disable-output", fmt::format("-passes={}", passes)}, flags),
                    unoptimized(program))
      .err;
}

Words bodiesOf(std::string_view log) {
  Words bodies;
  for (const std::string_view line : splitLines(log))
    if (line.starts_with("// -----// IR Dump") || line.starts_with("; *** IR Dump"))
      bodies.emplace_back();
    else if (!bodies.empty())
      bodies.back().append(line) += '\n';
  return bodies;
}

} // namespace irscope::test
