#pragma once

#include "replay/bundle/Signature.h"

namespace llvm {
class Argument;
}
namespace mlir {
class DictionaryAttr;
}

namespace irscope {

/// Copies into `parameter` what an argument's attributes promise: `range`, `nonnull` and
/// `dereferenceable`.
void readPromises(const llvm::Argument &argument, Parameter &parameter);
/// Likewise, as the LLVM dialect spells them. `attributes` may be null.
void readPromises(mlir::DictionaryAttr attributes, Parameter &parameter);

} // namespace irscope
