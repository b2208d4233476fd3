#include "tests/parser/Logs.h"

#include "parser/Ingest.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

namespace irscope::test {
namespace {

std::string dump(std::string_view phase, std::string_view pass, std::string_view body) {
  return fmt::format("// -----// IR Dump {} {} //----- //\n{}\n{}", phase, pass, body,
                     body.starts_with("module") ? "\n" : "");
}

} // namespace

std::shared_ptr<const Trace> traceOf(std::string_view log) {
  return traceOfFile(ScratchFolder().write("test.log", log));
}

std::shared_ptr<const Trace> traceOfFile(const std::filesystem::path &log) {
  const ScratchFolder folder;
  must(ingest(log, folder / "test.irdb"));
  return must(Trace::open(folder / "test.irdb"));
}

std::string verdictsOf(const Trace &trace) {
  std::string letters;
  for (const Stage &stage : trace.stages())
    letters += nameOf(stage.verdict).front();
  return letters;
}

std::string compilationsOf(const Trace &trace) {
  std::string digits;
  for (const Stage &stage : trace.stages())
    digits += std::to_string(stage.compilation);
  return digits;
}

std::string runMlirOpt(std::string_view program, std::string_view pipeline,
                       const std::vector<std::string> &flags) {
  std::vector<std::string> command{"mlir-opt-22", sourcePath(program),
                                   fmt::format("--pass-pipeline=builtin.module({})", pipeline)};
  command.insert(command.end(), flags.begin(), flags.end());
  return runProgram(command).err;
}

std::string llvmIrOf(std::string_view program, const std::vector<std::string> &flags) {
  // From its own folder, so that the IR is the same wherever the checkout is.
  std::vector<std::string> command{"env",
                                   "-C",
                                   sourcePath("tests/parser/programs"),
                                   "clang-22",
                                   std::string(program),
                                   "-S",
                                   "-emit-llvm",
                                   "-o",
                                   "-"};
  command.insert(command.end(), flags.begin(), flags.end());
  return runProgram(command).out;
}

std::string exported(const Trace &trace) {
  std::string log;
  must(trace.exportLog([&](std::string_view bytes) { log += bytes; }));
  return log;
}

std::string summaryOf(const Trace &trace) {
  std::string summary;
  for (const Stage &stage : trace.stages())
    summary += fmt::format("{} {} @{} {} {}{}\n", stage.pass, stage.operation, stage.symbol,
                           stage.line, nameOf(stage.verdict), stage.failed ? " failed" : "");
  return summary;
}

std::vector<std::string> cutAtHeaders(std::string_view log) {
  std::vector<std::string> parts;
  while (!log.empty()) {
    const size_t length = std::min(log.find("\n// -----// IR Dump "), log.size() - 1) + 1;
    parts.emplace_back(log.substr(0, length));
    log.remove_prefix(length);
  }
  return parts;
}

std::string after(std::string_view pass, std::string_view body) {
  return dump("After", pass, body);
}

std::string before(std::string_view pass, std::string_view body) {
  return dump("Before", pass, body);
}

} // namespace irscope::test
