#include "actions/replay/ReplayFiles.h"
#include "app/irscope/Console.h"
#include "app/irscope/Interruption.h"
#include "app/irscope/StatusLine.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/EditOption.h"
#include "app/irscope/commands/InputOptions.h"
#include "app/irscope/commands/ReplayText.h"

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
                           {"-o,--output", &output_, "A folder for argI.npy and resultI.npy"}});
    return all;
  }

  Result<int> run() override {
    Replay replay;
    if (Result<void> done = replayInto(replay); !done)
      replay.error = std::move(done.error());
    for (const std::string &warning : replay.warnings)
      printWarning(warning);

    if (stage_.json)
      printReplayJson(replay, stage_.request.stage, comparison_);
    else if (statusOf(replay) != "error")
      printReplayText(replay, stage_.request.stage, comparison_);
    if (statusOf(replay) == "error")
      return tl::unexpected(*replay.error);
    if (replay.error)
      return exitStatus(replay.error->kind);
    if (comparison_ && !comparison_->agreement)
      return exitStatus(ErrorKind::Unsupported);
    // Outputs that differ are a finding, as a fault is.
    return comparison_ && comparison_->agreement == Agreement::Different
               ? exitStatus(ErrorKind::Fault)
               : 0;
  }

private:
  Result<void> replayInto(Replay &replay) {
    ReplayRequest request = TRY(inputs_.checkedRequest(stage_));
    const std::shared_ptr<const Trace> trace = TRY(stage_.trace.open());
    if (!edit_.empty())
      request.compile.edit = TRY(readEditedStage(*trace, request.compile, edit_));
    const Interruption interruption;
    std::vector<std::filesystem::path> read = withArgumentFiles(stage_.trace.paths(), request);
    read.emplace_back(edit_);
    OutputFiles files(std::move(read));
    if (!output_.empty())
      TRY(files.addFolder(output_));
    request.compile.stop = interruption.token();
    StatusLine status;
    status.show(fmt::format("replaying stage {}", request.compile.stage));
    replay = replayStage(*trace, request);
    if (request.compile.edit && !replay.error) {
      request.compile.edit.reset();
      request.compile.entry = replay.bundle->signature.entry;
      request.measureResources = false;
      const Replay original = replayStage(*trace, request);
      if (original.error && original.error->kind == ErrorKind::Environment)
        return tl::unexpected(*original.error);
      comparison_ = compareReplays(original, replay);
    }
    if (replay.error || output_.empty())
      return {};
    TRY(addArrays(files, replay, output_));
    return files.commit();
  }

  StageOptions stage_;
  InputOptions inputs_;
  std::string edit_;
  std::string output_;
  /// Of the edited stage with the original.
  std::optional<Comparison> comparison_;
};

} // namespace

std::unique_ptr<Command> makeReplayCommand() {
  return std::make_unique<ReplayCommand>();
}

} // namespace irscope
