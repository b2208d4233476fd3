#pragma once

#include "core/query/module/StageText.h"

namespace irscope {

/// The whole module on one side of a stage, with `edit` in the place of the stage's unit or of the
/// module. Fails with BadInput where that is no such IR; the message calls it `name`.
Result<ReplayModule> editedModule(const Trace &trace, int index, Side side,
                                  const std::string &entry, std::string edit,
                                  std::string_view name);

} // namespace irscope
