#pragma once

#include "core/ir/CanonicalText.h"

namespace irscope {

std::unique_ptr<CanonicalText> canonicalizeLlvm(std::string_view text);

} // namespace irscope
