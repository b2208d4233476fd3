#pragma once

#include "replay/compile/iree/PushConstants.h"
#include "replay/compile/iree/patterns/Bytes.h"

namespace irscope::iree {

/// In a replay a buffer view is a tensor. An argument gets its type from the first operation that
/// states one.
class BufferViews {
public:
  /// `known` must outlive it.
  explicit BufferViews(PushConstants &known) : known_(known) {}

  /// Lowers an operation of `hal.tensor` or `hal.buffer_view`.
  Lowered lower(IreeOp &op);

private:
  Lowered importTensor(IreeOp &op);
  Lowered assertType(IreeOp &op);
  Lowered bufferOf(IreeOp &op);
  Lowered create(IreeOp &op);
  Result<SizedType> statedType(IreeOp &op);

  PushConstants &known_;
  /// By tensor.
  llvm::DenseMap<Value, Value> buffers_;
};

} // namespace irscope::iree
