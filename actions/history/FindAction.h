#pragma once

#include "actions/LoadedLog.h"
#include "actions/Status.h"
#include "core/query/history/TextSearch.h"

namespace irscope {

struct FoundStage {
  Stage stage;
  Sighting sighting;

  /// One of the lines that appeared, or else one that went.
  const std::string &line() const {
    return sighting.appeared > 0 ? sighting.newLine : sighting.oldLine;
  }
};

/// The stages at which matching lines appear or disappear. Fails with BadInput on a bad pattern.
Result<Answer<std::vector<FoundStage>>> findLines(const LoadedLog &log, const Pattern &pattern,
                                                  const std::stop_token &stop = {});
std::string toJson(const std::vector<FoundStage> &found);

inline constexpr std::string_view nothingFound = "No stage has a line that matches.";

} // namespace irscope
