#pragma once

#include "core/support/Files.h"
#include "replay/driver/Arguments.h"
#include "replay/driver/Workers.h"
#include "tests/replay/driver/Support.h"
#include "tests/support/Process.h"

namespace irscope::test {

using Values = std::vector<double>;

/// What a test runs: the text of a stage, with no log around it.
struct Direct {
  std::string stage;
  std::map<int, std::string> arguments;
  LaunchOptions launch;
  /// Gives the signature, where that is not the stage itself.
  std::string earliest;
};

struct Ran {
  Bundle bundle;
  std::vector<Array> inputs;
  Outcome outcome;

  Values input(int number) const { return valuesOf(inputs.at(number)); }
  Values argument(int number) const { return valuesOf(outcome.arguments.at(number).value()); }
  Values result(int number) const { return valuesOf(outcome.results.at(number)); }
};

/// Runs the first entry on the emulator, through the built workers.
inline Result<Ran> run(const Direct &direct) {
  const Workers workers(buildPath("bin"), {});
  const Signature signature =
      TRY(workers.entries(direct.earliest.empty() ? direct.stage : direct.earliest, false)).at(0);
  const Job job{TRY(workers.compile(direct.stage, signature, "", direct.launch)),
                TRY(makeInputs(signature, direct.arguments, 0)).values};
  const Outcome outcome = TRY(workers.run(job, "cpu", {}));
  if (outcome.error)
    return tl::unexpected(*outcome.error);
  return Ran{job.bundle, job.arguments, outcome};
}

inline LaunchOptions launchOf(const char *grid, const char *block, const char *sharedBytes = "") {
  return must(parseLaunchOptions(grid, block, sharedBytes));
}

/// What a tool prints, which must succeed.
inline std::string outputOf(const std::vector<std::string> &command, std::string_view input = {}) {
  const Finished finished = runProgram(command, input);
  if (finished.status != 0)
    throw std::runtime_error(command.front() + ": " + finished.err);
  return finished.out;
}

inline bool isInstalled(const std::string &program) {
  return runProgram({"sh", "-c", "command -v \"$0\"", program}).status == 0;
}

inline std::string sampleProgram(const std::string &name) {
  return must(readFile(sourcePath("sample_dumps/programs/" + name)));
}

inline auto isNear(const Values &expected, double tolerance = 1e-5) {
  return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

} // namespace irscope::test
