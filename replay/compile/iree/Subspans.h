#pragma once

#include "core/support/Result.h"
#include "replay/compile/iree/PushConstants.h"

#include <mlir/IR/BuiltinTypes.h>

#include <map>
#include <vector>

namespace irscope::iree {

/// One view of a binding.
struct Subspan {
  mlir::Operation *op = nullptr;
  mlir::MemRefType type;
  int64_t elementBytes = 0;

  /// Null where the view starts with its binding.
  mlir::Value byteOffset() const;
  mlir::ValueRange dynamicSizes() const;
};

/// Where a view lies in its binding, for some values of the push constants.
struct Extent {
  int64_t beginByte = 0;
  int64_t endByte = 0;
  std::vector<int64_t> shape;
  /// Row-major, without padding.
  bool dense = true;
};

/// The views in `function`, by binding. Fails for one whose type cannot be laid out.
Result<std::map<size_t, std::vector<Subspan>>> findSubspans(func::FuncOp function);

/// Gives the push constants behind the views' dynamic sizes their defaults.
void chooseDynamicSizes(const std::map<size_t, std::vector<Subspan>> &bindings,
                        PushConstants &constants);

/// Fails where the offset or a size does not follow from `constants`.
Result<Extent> measure(const Subspan &subspan, PushConstants &constants);

} // namespace irscope::iree
