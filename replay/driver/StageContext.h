#pragma once

#include "core/query/module/StageText.h"

namespace irscope {

/// The module of another stage that states what `module` does not, by the producers' ContextRules.
/// `module` stands on one side of `stage`. Empty where it needs none, or the log has none.
Result<std::string> findContext(const Trace &trace, int stage, std::string_view module);

} // namespace irscope
