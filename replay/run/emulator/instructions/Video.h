#pragma once

#include "replay/run/emulator/decode/StatementDecoder.h"

/// What the scalar and the SIMD video instructions share.
namespace irscope::emulator {

struct VideoTypes {
  bool resultIsSigned = false;
  bool aIsSigned = false;
  bool bIsSigned = false;
};

/// A comparison names no type for its result, which is unsigned.
VideoTypes videoTypes(const StatementDecoder &decoder);

/// An operand such as `%r1.b2`, taken apart.
struct VideoOperand {
  ptx::Operand whole;
  /// The size of the parts that it selects, and their digits. 32 and none where it has no selector.
  unsigned bits = 32;
  std::string_view digits;
};

VideoOperand videoOperand(const StatementDecoder &decoder, size_t index);

} // namespace irscope::emulator
