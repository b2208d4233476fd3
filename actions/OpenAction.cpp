#include "actions/OpenAction.h"

#include "core/ir/IrLanguage.h"
#include "parser/OpenTrace.h"
#include "replay/driver/Workers.h"

namespace irscope {
namespace {

Reprinter reprinterOf(const std::filesystem::path &programFolder) {
  return [programFolder](std::string_view text, Language language, bool generic) {
    constexpr double timeoutSeconds = 60;
    const char *form = !irLanguage(language).nestsOperations() ? "llvm"
                       : generic                               ? "generic"
                                                               : "custom";
    const Result<std::string> printed =
        Workers(programFolder, {timeoutSeconds}).reprint(text, form);
    return printed ? std::optional(*printed) : std::nullopt;
  };
}

IngestOptions optionsOf(const OpenRequest &request, const std::stop_token &stop) {
  return {.onProgress = request.onProgress,
          .stop = stop,
          .input = request.input,
          .reprint = reprinterOf(request.programFolder)};
}

Caveats caveatsOf(const Trace &trace) {
  constexpr size_t shown = 10;
  const std::vector<Warning> &warnings = trace.warnings();
  Caveats caveats;
  for (const auto &[line, message] : std::span(warnings).first(std::min(warnings.size(), shown)))
    caveats.push_back(
        {CaveatKind::Note, fmt::format("{}: {}{}", trace.sourceName(),
                                       line == 0 ? "" : fmt::format("line {}: ", line), message)});
  if (warnings.size() > shown)
    caveats.push_back({CaveatKind::Note, fmt::format("`irscope passes --json` lists {} more",
                                                     warnings.size() - shown)});
  return caveats;
}

} // namespace

Result<Answer<LoadedLog>> openLog(const OpenRequest &request, const std::stop_token &stop) {
  const LoadedLog log(TRY(openTrace(request.path, optionsOf(request, stop))));
  return answerOf(log, caveatsOf(log.trace()));
}

std::shared_ptr<const Trace> previewLog(const OpenRequest &request, uint64_t bytes,
                                        const std::stop_token &stop) {
  IngestOptions options = optionsOf(request, stop);
  options.firstBytes = bytes;
  return previewTrace(request.path, options).value_or(nullptr);
}

Result<Answer<IngestedLog>> ingestLog(const OpenRequest &request, const Destination &destination,
                                      const std::stop_token &stop) {
  TRY(checkDestination(destination));
  TRY(ingest(request.path, destination.path, optionsOf(request, stop)));
  const LoadedLog log(TRY(Trace::open(destination.path)));
  return answerOf(IngestedLog{destination.path, log}, caveatsOf(log.trace()));
}

} // namespace irscope
