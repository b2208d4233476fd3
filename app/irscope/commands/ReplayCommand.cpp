#include "app/irscope/Console.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/ReplayReport.h"
#include "app/irscope/commands/StageOptions.h"
#include "core/Files.h"
#include "replay/driver/Arguments.h"
#include "replay/driver/Npy.h"

namespace irscope {
namespace {

/// A tensor argument is saved as it went in, so that the folder is enough to check the results.
Result<void> saveArrays(const Replay &replay, const std::filesystem::path &folder) {
  const std::vector<Parameter> &parameters = replay.bundle->signature.arguments;
  for (size_t i = 0; i < replay.inputs.size(); ++i)
    if (parameters[i].kind == ParameterKind::Tensor)
      TRY(writeFile(folder / (argumentName(i) + ".npy"), encodeNpy(replay.inputs[i])));
  for (const Output &output : replay.outputs)
    TRY(writeFile(folder / (output.name + ".npy"), encodeNpy(output.value)));
  return {};
}

class ReplayCommand : public Command {
public:
  std::string name() const override { return "replay"; }
  std::string summary() const override { return "Compile a stage and run it"; }

  std::vector<Option> options() override {
    std::vector<Option> all = stage_.options();
    all.insert(all.end(),
               {{"--device",
                 &request_.device,
                 "auto takes a GPU if there is one; cpu is the PTX emulator",
                 /*required=*/false,
                 {"auto", "cuda", "cpu"}},
                {"--arg", &arguments_,
                 "I=VALUE for argument I, from 0: @a.npy, 37, 64x32xf16, 64xi32=0..9 or 64xf32=0"},
                {"--seed", &request_.seed, "Picks the random inputs (default: 0)"},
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
      printReplayJson(replay, stage_.request.stage);
    else if (statusOf(replay) != "error")
      printReplayText(replay, stage_.request.stage);
    if (statusOf(replay) == "error")
      return tl::unexpected(*replay.error);
    return replay.error ? exitStatus(replay.error->kind) : 0;
  }

private:
  Result<void> replayInto(Replay &replay) {
    request_.compile = TRY(stage_.checkedRequest());
    request_.arguments = TRY(splitArgumentOptions(arguments_));
    const std::shared_ptr<const Trace> trace = TRY(stage_.trace.open());
    std::error_code error;
    if (!output_.empty())
      std::filesystem::create_directories(output_, error);
    if (error)
      return fail(ErrorKind::BadInput, "--output {}: cannot make the folder: {}", output_,
                  error.message());
    replay = replayStage(*trace, request_);
    if (replay.error || output_.empty())
      return {};
    return saveArrays(replay, output_);
  }

  StageOptions stage_;
  ReplayRequest request_;
  std::vector<std::string> arguments_;
  std::string output_;
};

} // namespace

std::unique_ptr<Command> makeReplayCommand() {
  return std::make_unique<ReplayCommand>();
}

} // namespace irscope
