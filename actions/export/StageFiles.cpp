#include "actions/export/StageFiles.h"

#include "actions/text/Words.h"
#include "core/ir/IrLanguage.h"

#include <algorithm>

namespace irscope {

std::string fileNameOf(const Stage &stage, size_t stageCount) {
  constexpr size_t maxPartBytes = 80;
  std::string name =
      fmt::format("{:0{}}-{}{}{}", stage.index, std::to_string(stageCount).size(),
                  shortPassName(stage).substr(0, maxPartBytes), stage.symbol.empty() ? "" : "-",
                  stage.symbol.substr(0, maxPartBytes));
  std::ranges::replace_if(
      name,
      [](char c) {
        return !(c >= '0' && c <= '9') && !((c | 0x20) >= 'a' && (c | 0x20) <= 'z') && c != '-' &&
               c != '.';
      },
      '_');
  return fmt::format("{}.{}", name, irLanguage(stage.language).fileExtension);
}

Result<std::vector<std::string>> addStageFiles(OutputFiles &files, const Trace &trace,
                                               const std::filesystem::path &folder,
                                               const StageFileOptions &options,
                                               const std::stop_token &stop) {
  TRY(files.addFolder(folder));
  std::vector<std::string> names;
  for (const Stage &stage : trace.stages()) {
    if (stop.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    if (options.onlyChanged && stage.verdict == Verdict::NoOp && !stage.failed)
      continue;
    const Result<std::string> text = stageText(trace, stage.index, Side::After, options.extent);
    if (!text && text.error().kind == ErrorKind::Unsupported)
      continue;
    TRY(files.add(folder / names.emplace_back(fileNameOf(stage, trace.stages().size())),
                  TRY(text)));
  }
  return names;
}

} // namespace irscope
