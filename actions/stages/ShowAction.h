#pragma once

#include "actions/Status.h"
#include "core/ir/IrLanguage.h"
#include "core/query/module/StageText.h"

namespace irscope {

struct ShowRequest {
  int stage = 0;
  Side side = Side::After;
  /// A unit comes byte for byte as it was dumped.
  Extent extent = Extent::Unit;
  /// In the place of the IR, what else the compiler printed while the pass ran.
  bool messages = false;
  /// For reading: each line ends in a comment with its source, in the place of its locations, and a
  /// table of those at the end is left out. The lines keep their numbers.
  bool resolvesLocations = false;
};

struct ShownStage {
  Stage stage;
  std::string text;
};

Result<Answer<ShownStage>> showStage(const Trace &trace, const ShowRequest &request);
std::string toJson(const ShownStage &shown);

/// The modules, functions and globals of the whole module after the stage.
Result<Answer<std::vector<SymbolEntry>>> outlineStage(const Trace &trace, int stage);
std::string toJson(const std::vector<SymbolEntry> &symbols);

} // namespace irscope
