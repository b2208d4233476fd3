#pragma once

#include "core/ir/Language.h"
#include "replay/driver/Workers.h"

#include <optional>

namespace irscope {

/// What an ingest needs to print its input as a dump would: see IngestOptions::reprint.
inline auto reprinterOf(const std::filesystem::path &programFolder) {
  return [programFolder](std::string_view text, Language language, bool generic) {
    constexpr double timeoutSeconds = 60;
    const char *form = language != Language::Mlir ? "llvm" : generic ? "generic" : "custom";
    const Result<std::string> printed =
        Workers(programFolder, {timeoutSeconds}).reprint(text, form);
    return printed ? std::optional(*printed) : std::nullopt;
  };
}

} // namespace irscope
