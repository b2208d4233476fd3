#pragma once

#include "replay/bundle/Signature.h"

namespace irscope {

/// Clears each name that `--arg NAME=VALUE` could not take, that is not unique, or that is only a
/// printer's `argN`.
void keepUsableNames(std::vector<Parameter> &arguments);

} // namespace irscope
