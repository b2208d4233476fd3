#pragma once

#include "replay/bundle/Bundle.h"
#include "replay/compile/nvptx/Nvptx.h"

#include <string>
#include <string_view>

namespace irscope {

/// Compiles a module of kernels, with libdevice where that is found, and gives its PTX. An empty
/// `architecture` stands for the lowest that has every instruction which the module asks for.
Result<std::string> compileDeviceCode(llvm::Module &module, std::string_view architecture,
                                      Instrumentation instrumentation);

/// The name under which the PTX has a kernel: PTX allows fewer characters than LLVM does.
std::string ptxKernelName(std::string_view name);

} // namespace irscope
