#include "app/irscope/Console.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/InputOptions.h"
#include "core/Files.h"
#include "replay/bundle/Container.h"

#include <nlohmann/json.hpp>
#include <unistd.h>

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
    const Job job = TRY(prepareJob(*TRY(stage_.trace.open()), request));
    const std::string bytes = encodeJob(job);
    TRY(replaceFile(bytes));

    const Bundle &bundle = job.bundle;
    printCaveats(bundle);
    if (stage_.json)
      printJson({{"file", output_},
                 {"bytes", bytes.size()},
                 {"formatVersion", bundleFormatVersion},
                 {"stage", request.compile.stage},
                 {"entry", bundle.signature.entry},
                 {"architecture", fmt::format("sm_{}", bundle.architecture)},
                 {"approximations", bundle.approximations},
                 {"warnings", bundle.warnings}});
    else
      printText(fmt::format("{}: @{} of stage {} for sm_{}, {} bytes with its inputs\n", output_,
                            bundle.signature.entry, request.compile.stage, bundle.architecture,
                            bytes.size()));
    return 0;
  }

private:
  /// An earlier file stays whole unless the new one is.
  Result<void> replaceFile(std::string_view bytes) const {
    std::error_code error;
    if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(output_, error)))
      return writeFile(output_, bytes);
    const std::string draft = fmt::format("{}.{}.part", output_, getpid());
    Result<void> written = writeFile(draft, bytes);
    if (written)
      std::filesystem::rename(draft, output_, error);
    if (error)
      written = fail(ErrorKind::Environment, "cannot replace {}: {}", output_, error.message());
    std::filesystem::remove(draft, error);
    return written;
  }

  StageOptions stage_;
  InputOptions inputs_;
  std::string output_;
};

} // namespace

std::unique_ptr<Command> makeBundleCommand() {
  return std::make_unique<BundleCommand>();
}

} // namespace irscope
