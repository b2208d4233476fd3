#pragma once

#include "core/ir/CanonicalText.h"
#include "core/support/Result.h"

namespace irscope {

Result<std::unique_ptr<CanonicalText>> canonicalizeMlir(std::string_view text);

} // namespace irscope
