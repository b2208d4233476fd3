#pragma once

#include "core/support/ChildProcess.h"
#include "replay/driver/Replay.h"

namespace irscope {

/// Assembles a module for its own `.target`, to learn what each kernel uses. Fails with ptxas's own
/// words where it refuses the module.
Result<std::vector<KernelResources>> measureResources(const std::filesystem::path &ptxas,
                                                      const KernelModule &module,
                                                      const ChildLimits &limits);

/// Reads what `ptxas -v` printed about the module of this name.
std::vector<KernelResources> parsePtxasReport(std::string_view report, const std::string &module);

/// `13.0.88`.
Result<std::string> ptxasVersion(const std::filesystem::path &ptxas, const ChildLimits &limits);

} // namespace irscope
