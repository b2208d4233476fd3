#pragma once

#include "core/query/module/StageText.h"

#include <functional>

namespace irscope {

using ModuleSource = std::function<Result<ReplayModule>(int stage, Side side)>;

/// The module of another stage that states what `module` does not, by the producers' ContextRules.
/// `module` stands on one side of `stage`. Empty where it needs none, or the log has none.
Result<std::string> findContext(const Trace &trace, int stage, std::string_view module,
                                const ModuleSource &moduleAt);

} // namespace irscope
