#pragma once

#include "core/ir/Language.h"
#include "core/support/Result.h"

#include <filesystem>
#include <vector>

namespace irscope {

/// A file in which a compiler saved a kernel after one phase of its compile.
struct PhaseFile {
  std::filesystem::path path;
  /// See SavedPhase.
  std::string_view phase;
  Language language = Language::Mlir;
  bool startsCompile = false;
};

/// The files of a folder of saved phases, or of one kernel's folder there, by kernel and then by
/// phase. Empty for any other path.
Result<std::vector<PhaseFile>> listPhaseFiles(const std::filesystem::path &folder);

/// Whether its name alone shows that a file is one.
bool isPhaseFile(const std::filesystem::path &file);

} // namespace irscope
