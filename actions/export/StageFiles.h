#pragma once

#include "core/query/module/StageText.h"
#include "core/support/OutputFiles.h"

#include <filesystem>
#include <stop_token>

namespace irscope {

struct StageFileOptions {
  /// Leave out the no-ops.
  bool onlyChanged = false;
  Extent extent = Extent::Unit;
};

/// `012-cse-main.mlir`. Of the log's text, it keeps only letters, digits, `_`, `-` and `.`.
std::string fileNameOf(const Stage &stage, size_t stageCount);

/// Adds `folder` to `files`, with a file for each stage's result. It leaves out those that the
/// log does not show, and gives the names of the others.
Result<std::vector<std::string>> addStageFiles(OutputFiles &files, const Trace &trace,
                                               const std::filesystem::path &folder,
                                               const StageFileOptions &options,
                                               const std::stop_token &stop = {});

} // namespace irscope
