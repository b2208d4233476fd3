#include "actions/replay/LaunchesAction.h"
#include "actions/stages/LogOutline.h"
#include "app/irscope/Console.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "replay/bundle/LaunchOptions.h"

#include <fmt/ranges.h>

namespace irscope {
namespace {

std::string detailsOf(const ListedArgument &listed) {
  const LaunchArgument &argument = listed.recorded;
  if (argument.kind == LaunchArgument::Kind::Scalar || argument.kind == LaunchArgument::Kind::Null)
    return spellValue(argument);
  std::string text = fmt::format("buffer {}", argument.buffer);
  if (argument.byteOffset > 0)
    text += fmt::format(" at byte {}", argument.byteOffset);
  if (!argument.strides.empty())
    text += fmt::format("; strides {}", fmt::join(argument.strides, ","));
  if (!argument.blockShape.empty())
    text += fmt::format("; blocks of {}", fmt::join(argument.blockShape, "x"));
  if (!listed.aliases.empty())
    text += fmt::format("; may overlap {}", fmt::join(listed.aliases, ", "));
  return listed.hasData ? text : text + "; no data";
}

void print(const ListedLaunch &listed) {
  const RecordedLaunch &launch = listed.recorded;
  printText(fmt::format("Launch {}\n", summarizeLaunch(launch)));
  printText(fmt::format("  compilation {}, {}; block {}; sm_{}; {}{}\n", launch.compilation,
                        listed.firstStage > 0
                            ? "stages " + describeRange(listed.firstStage, listed.lastStage)
                            : "no stages",
                        formatDim3(launch.block), launch.architecture,
                        launch.device.empty() ? "did not end" : "ran on " + launch.device,
                        listed.hasReference ? " and in Triton's interpreter" : ""));
  if (!listed.problem.empty())
    return printText(fmt::format("  {}\n", listed.problem));
  std::vector<std::vector<std::string>> rows{{"  ARG", "NAME", "TYPE", "VALUE"}};
  for (const ListedArgument &argument : listed.arguments)
    rows.push_back({std::to_string(argument.number), argument.recorded.name,
                    describeType(argument.recorded), detailsOf(argument)});
  printTable("rlll", rows);
}

class LaunchesCommand : public Command {
public:
  std::string name() const override { return "launches"; }
  std::string summary() const override { return "List the kernel launches that were recorded"; }

  std::vector<Option> options() override {
    return {trace_.option(), {"--json", &json_, "Print JSON"}};
  }

  Result<Status> run() override {
    const auto [report, status, caveats] = listLaunches(TRY(trace_.open()).trace());
    if (json_) {
      printJson(toJson(report));
      return status;
    }
    if (report.launches.empty())
      printText("The trace has no launches. `irscope record` keeps those of a Python script.\n");
    for (const ListedLaunch &launch : report.launches) {
      if (launch.recorded.number > 1)
        printText("\n");
      print(launch);
    }
    return status;
  }

private:
  TraceArgument trace_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeLaunchesCommand() {
  return std::make_unique<LaunchesCommand>();
}

} // namespace irscope
