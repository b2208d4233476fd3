#include "actions/replay/BundleAction.h"
#include "actions/replay/ReplayFiles.h"
#include "app/irscope/Console.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/InputOptions.h"

namespace irscope {
namespace {

class BundleCommand : public Command {
public:
  std::string name() const override { return "bundle"; }
  std::string summary() const override {
    return "Save a compiled stage and its inputs in one file, for irscope-run";
  }

  std::vector<Option> options() override {
    std::vector<Option> all = stage_.options();
    std::ranges::move(inputs_.options(), std::back_inserter(all));
    all.push_back({"-o,--output", &output_, "The file to write", /*required=*/true});
    return all;
  }

  Result<Status> run() override {
    const ReplayRequest request = TRY(inputs_.checkedRequest(stage_));
    const Destination file{output_, withArgumentFiles(stage_.trace.paths(), request)};
    TRY(checkDestination(file));
    const auto [saved, status, caveats] =
        TRY(saveBundle(TRY(stage_.trace.open()).trace(), request, file));
    printCaveats(caveats);
    // A report would become part of the bundle.
    if (isStandardOutput(output_))
      return status;
    if (stage_.json)
      printJson(toJson(saved));
    else
      printText(fmt::format("{}: {}\n", output_, describeBundle(saved)));
    return status;
  }

private:
  StageOptions stage_;
  InputOptions inputs_;
  std::string output_;
};

} // namespace

std::unique_ptr<Command> makeBundleCommand() {
  return std::make_unique<BundleCommand>();
}

} // namespace irscope
