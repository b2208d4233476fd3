#pragma once

#include "replay/compile/FrontEnd.h"
#include "replay/compile/nvptx/KernelFacts.h"

namespace irscope {

/// A bundle whose host part launches one kernel of `ptx` once, with the arguments of
/// `options.signature`. Arrays go as memref descriptors or as bare pointers, whichever fits, and
/// last parameters that the kernel never reads may be missing from the signature.
///
/// `slots` is for a caller that knows the parameters better than the PTX shows them. Fails with
/// BadInput where a size of the launch matters, is unknown and is required; one that is not
/// required goes into Bundle::openLaunch.
Result<Bundle> bundleKernel(const std::string &ptx, const std::string &kernel,
                            const CompileOptions &options,
                            std::optional<std::vector<KernelSlot>> slots = {});

/// Takes a size that the stage states. Fails with BadInput where `option` has given another.
Result<void> adoptStatedSize(std::optional<Dim3> &size, const Dim3 &stated,
                             std::string_view option);

} // namespace irscope
