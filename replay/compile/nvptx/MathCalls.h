#pragma once

#include <string_view>

namespace llvm {
class Module;
}

namespace irscope {

/// Replaces the math intrinsics that PTX lacks, or only approximates, with calls of libm's
/// functions on scalars. Their names get `prefix`, which is `__nv_` for libdevice.
void callMathLibrary(llvm::Module &module, std::string_view prefix);

} // namespace irscope
