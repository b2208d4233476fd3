#pragma once

#include "core/ir/IrLanguage.h"

namespace irscope {

/// PTX as text. The emulator has a parser of its own.
const IrLanguage &ptxLanguage();

} // namespace irscope
