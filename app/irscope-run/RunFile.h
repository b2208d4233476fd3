#pragma once

#include "app/irscope-run/Serve.h"

#include <filesystem>

namespace irscope {

/// Runs a job that `irscope bundle` saved, and prints a summary. Saves its outputs as `.npy` files
/// in `outputs`, unless that is empty. Fails as the run did.
Result<void> runFile(const std::filesystem::path &file, const RunOptions &options,
                     const std::filesystem::path &outputs);

} // namespace irscope
