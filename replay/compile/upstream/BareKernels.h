#pragma once

#include "replay/compile/FrontEnd.h"
#include "replay/compile/lowering/Lowering.h"

namespace irscope {

/// A kernel that a replay launches by itself.
struct BareKernel {
  /// The kernel's name, or `module::name` where several modules have one of that name.
  std::string entry;
  std::string name;
  /// The function, or the `gpu.binary` that holds its PTX.
  mlir::Operation *op = nullptr;
};

/// In `gpu.module` and `gpu.binary` operations, and among the functions outside them.
std::vector<BareKernel> findKernels(mlir::ModuleOp stage);

Result<Signature> signatureOf(const BareKernel &kernel);

/// Takes the kernel's module apart.
Result<Bundle> compileKernel(MlirSession &session, const BareKernel &kernel, CompileOptions options,
                             Folding folding);

} // namespace irscope
