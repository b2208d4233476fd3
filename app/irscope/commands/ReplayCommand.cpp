#include "app/irscope/Console.h"
#include "app/irscope/Interruption.h"
#include "app/irscope/StatusLine.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/InputOptions.h"
#include "app/irscope/commands/ReplayText.h"
#include "core/support/Files.h"

namespace irscope {
namespace {

class ReplayCommand : public Command {
public:
  std::string name() const override { return "replay"; }
  std::string summary() const override { return "Compile a stage and run it"; }

  std::vector<Option> options() override {
    std::vector<Option> all = stage_.options();
    std::ranges::move(inputs_.optionsWithDevice(), std::back_inserter(all));
    all.insert(all.end(), {{"--edit", &edit_,
                            "Run this edited copy of the stage, and compare it with the original"},
                           {"--check-undefined", &checksUndefined_,
                            "Run on the emulator, and fault on undefined behaviour and poison"},
                           {"-o,--output", &output_, "A folder for argI.npy and resultI.npy"}});
    return all;
  }

  Result<Status> run() override {
    Result<Answer<RunReport>> asked = ask();
    const auto [report, status, caveats] =
        asked ? std::move(*asked) : failedRun(stage_.request.stage, asked.error());
    for (const std::string &warning : report.replay.warnings)
      printWarning(warning);
    if (stage_.json)
      printJson(toJson(report));
    else if (!report.isBareError())
      printReplay(report);
    if (report.isBareError())
      return tl::unexpected(*report.replay.error);
    return status;
  }

private:
  Result<Answer<RunReport>> ask() const {
    RunRequest request{.replay = TRY(inputs_.checkedRequest(stage_)),
                       .outputs = {output_, stage_.trace.paths()}};
    if (checksUndefined_)
      request.replay.compile.instrumentation = Instrumentation::Target;
    request.outputs.inputs.emplace_back(edit_);
    const LoadedLog log = TRY(stage_.trace.open());
    if (!edit_.empty())
      request.edit = {TRY(readFile(edit_)), "--edit " + edit_};
    const Interruption interruption;
    StatusLine line;
    line.show(fmt::format("replaying stage {}", stage_.request.stage));
    return runStage(log.trace(), std::move(request), interruption.token());
  }

  StageOptions stage_;
  InputOptions inputs_;
  std::string edit_;
  std::string output_;
  bool checksUndefined_ = false;
};

} // namespace

std::unique_ptr<Command> makeReplayCommand() {
  return std::make_unique<ReplayCommand>();
}

} // namespace irscope
