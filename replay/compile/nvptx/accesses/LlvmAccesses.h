#pragma once

#include "replay/bundle/Array.h"

namespace llvm {
class Argument;
}

namespace irscope {

/// What the function and its callees mostly load and store through a pointer argument. With
/// `byteOffset`, it is about the pointer that lies there in a structure passed by value.
ElementType accessedTypeOf(const llvm::Argument &argument, std::optional<uint64_t> byteOffset);

} // namespace irscope
