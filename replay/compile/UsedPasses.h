#pragma once

#include "core/support/Result.h"
#include "replay/bundle/Bundle.h"

#include <functional>
#include <string_view>

namespace irscope {

/// Calls `compile`, and adds the passes that this thread notes meanwhile to the bundle's
/// `loweringPasses`. Calls may nest; what a failed one has noted is forgotten.
Result<Bundle> recordUsedPasses(const std::function<Result<Bundle>()> &compile);

/// Notes a pass that has changed the IR, or whose patterns have. Does nothing outside
/// recordUsedPasses().
void noteUsedPass(std::string_view name);

/// Notes an MLIR pass, and those that wrap the patterns which it has used. `lowered` says whether
/// it has lowered an operation whose name starts in the given way.
void noteUsedMlirPass(std::string_view name, const std::function<bool(std::string_view)> &lowered);

} // namespace irscope
