#include "app/irscope/Console.h"
#include "app/irscope/RecordArguments.h"
#include "app/irscope/commands/Commands.h"
#include "core/support/Text.h"

#include <iostream>

namespace irscope {
namespace {

class RecordCommand : public Command {
public:
  std::string name() const override { return "record"; }
  std::string summary() const override { return "Run a compile or a script, and write its trace"; }

  std::vector<Option> options() override {
    std::vector<Option> all = arguments_.options(/*isOptional=*/false);
    all.insert(all.end(), {arguments_.architectureOption(),
                           {"--attach", &attaches_,
                            "For the Python package: record its own process, until a line is read"},
                           {"--json", &json_, "Print JSON"}});
    return all;
  }

  Result<Status> run() override {
    if (attaches_)
      arguments_.attach([](const std::filesystem::path &folder) {
        std::cout << folder.native() << '\n' << std::flush;
        std::cin.get();
      });
    const auto [run, status, caveats] = TRY(arguments_.record(json_));
    // Without --json, standard output is the command's alone.
    if (json_)
      printJson(toJson(run));
    if (!json_ || run.tensorBytes > 0)
      std::cerr << "irscope: recorded " << printable(describeRecording(run));
    return status;
  }

private:
  RecordArguments arguments_;
  bool attaches_ = false;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeRecordCommand() {
  return std::make_unique<RecordCommand>();
}

} // namespace irscope
