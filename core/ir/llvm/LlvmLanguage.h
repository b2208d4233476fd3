#pragma once

#include "core/ir/IrLanguage.h"

namespace irscope {

const IrLanguage &llvmLanguage();
/// What LLVM's code generator prints after instruction selection.
const IrLanguage &machineLanguage();

} // namespace irscope
