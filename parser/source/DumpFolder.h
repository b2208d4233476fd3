#pragma once

#include "core/support/Result.h"

#include <filesystem>
#include <string>
#include <vector>

namespace irscope {

struct DumpFile {
  std::filesystem::path path;
  /// For `--mlir-print-ir-tree-dir`, the folders that name its unit, from the root's; else empty.
  std::string unitFolder;
};

/// The files under a folder, in the order in which they were printed. `--mlir-print-ir-tree-dir`
/// and LLVM's `-ir-dump-directory` number theirs; in any other folder, all files are taken by name.
Result<std::vector<DumpFile>> listDumpFolder(const std::filesystem::path &folder);

/// Whether a file is named as one of those two options names it.
bool isNumberedDump(const std::filesystem::path &file);

/// Whether a relative path leads through a dot file, or the folder that macOS adds to archives.
bool isHidden(const std::filesystem::path &relative);

} // namespace irscope
