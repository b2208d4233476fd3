#pragma once

#include "core/support/Result.h"
#include "replay/bundle/Bundle.h"

#include <string>
#include <string_view>

namespace irscope::test::upstream {

inline const std::string bufferize = "convert-elementwise-to-linalg,one-shot-bufferize{"
                                     "bufferize-function-boundaries "
                                     "function-boundary-type-conversion=identity-layout-map}";
/// From linalg on memrefs to kernels that are ready for convert-gpu-to-nvvm.
inline const std::string outline =
    "func.func(convert-linalg-to-parallel-loops,gpu-map-parallel-loops,"
    "convert-parallel-loops-to-gpu),gpu-kernel-outlining,expand-strided-metadata,lower-affine,"
    "convert-scf-to-cf";
/// From linalg on memrefs to a host program in the LLVM dialect.
inline const std::string lowerForCpu = "convert-linalg-to-loops,expand-strided-metadata,"
                                       "lower-affine,convert-scf-to-cf,convert-to-llvm,"
                                       "reconcile-unrealized-casts";

/// What the real `mlir-opt` makes of `program`.
std::string after(std::string_view program, std::string_view passes);

/// Compiles the stage that the passes leave, under the signature of the program's only entry.
Result<Bundle> compile(std::string_view program, std::string_view passes = {},
                       std::string architecture = {});

} // namespace irscope::test::upstream
