#include "actions/replay/ReplayFiles.h"
#include "app/irscope/Console.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/InputOptions.h"
#include "replay/bundle/Container.h"

#include <nlohmann/json.hpp>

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

  Result<int> run() override {
    const ReplayRequest request = TRY(inputs_.checkedRequest(stage_));
    OutputFiles files(withArgumentFiles(stage_.trace.paths(), request));
    TRY(files.check(output_));
    const Job job = TRY(prepareJob(*TRY(stage_.trace.open()), request));
    const std::string bytes = encodeJob(job);
    TRY(files.add(output_, bytes));
    TRY(files.commit());

    const Bundle &bundle = job.bundle;
    printCaveats(bundle);
    // A report would become part of the bundle.
    if (isStandardOutput(output_))
      return 0;
    if (stage_.json)
      printJson({{"file", output_},
                 {"bytes", bytes.size()},
                 {"formatVersion", bundleFormatVersion},
                 {"stage", request.compile.stage},
                 {"entry", bundle.signature.entry},
                 {"architecture", fmt::format("sm_{}", bundle.architecture)},
                 {"approximations", messagesOf(bundle.caveats)},
                 {"warnings", bundle.warnings}});
    else
      printText(fmt::format("{}: @{} of stage {} for sm_{}, {} bytes with its inputs\n", output_,
                            bundle.signature.entry, request.compile.stage, bundle.architecture,
                            bytes.size()));
    return 0;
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
