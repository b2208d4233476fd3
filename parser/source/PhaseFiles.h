#pragma once

#include "core/ir/Language.h"
#include "core/support/Result.h"

#include <filesystem>
#include <vector>

namespace irscope {

/// A file in which Triton saved a kernel after one phase of its compile.
struct PhaseFile {
  std::filesystem::path path;
  /// Triton's name for the phase, which is the file's extension: `ttgir`.
  std::string_view phase;
  Language language = Language::Mlir;
  bool startsCompile = false;
};

/// The files of a `TRITON_DUMP_DIR` or `TRITON_CACHE_DIR`, or of one kernel's folder there, by
/// kernel and then by phase. Empty for any other path.
Result<std::vector<PhaseFile>> listPhaseFiles(const std::filesystem::path &folder);

/// Whether only Triton names a file so.
bool isTritonIr(const std::filesystem::path &file);

} // namespace irscope
