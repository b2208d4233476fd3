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
  const ScratchFolder folder;
  must(ingest(folder.write("test.log", log), folder / "test.irdb"));
  return must(Trace::open(folder / "test.irdb"));
}

std::string verdictsOf(const Trace &trace) {
  std::string letters;
  for (const Stage &stage : trace.stages())
    letters += nameOf(stage.verdict).front();
  return letters;
}

std::string runMlirOpt(std::string_view program, std::string_view pipeline,
                       const std::vector<std::string> &flags) {
  std::vector<std::string> command{"mlir-opt-22", sourcePath(program),
                                   fmt::format("--pass-pipeline=builtin.module({})", pipeline)};
  command.insert(command.end(), flags.begin(), flags.end());
  return runProgram(command).err;
}

std::string after(std::string_view pass, std::string_view body) {
  return dump("After", pass, body);
}

std::string before(std::string_view pass, std::string_view body) {
  return dump("Before", pass, body);
}

} // namespace irscope::test
