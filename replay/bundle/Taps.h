#pragma once

#include "replay/bundle/Bundle.h"

namespace irscope {

/// A scalar on its way into or out of an LLVM instruction. In the PTX it passes through
/// `tap d, a, number;`, which copies it unless a mutant says otherwise.
struct Tap {
  enum class Type : uint8_t { Integer, Pointer, F16, Bf16, F32, F64 };
  static constexpr int result = -1;
  /// In place of an operand: what its instruction would give with another axis or member.
  static constexpr int alternative = -2;

  /// From 1, and unique in a bundle.
  uint32_t number = 0;
  /// The number of the first tap of its instruction, and of its function.
  uint32_t instruction = 0;
  uint32_t function = 0;
  /// Of the stage; 0 for an argument of the function.
  uint32_t line = 0;
  /// `add`, `icmp slt`, or the name of an intrinsic. For an argument, its name in LLVM IR. For an
  /// alternative, how it differs: `x in place of y`.
  std::string operation;
  /// Its index, `result` or `alternative`.
  int operand = result;
  uint32_t element = 0;
  Type type = Type::Integer;
  /// In bits. Pointers into different address spaces have different ones, which mean nothing else.
  uint32_t width = 0;
  /// For an operand: the tap of the result that it is, or 0; or else its value, if it is constant.
  uint32_t source = 0;
  bool isConstant = false;
  uint64_t constant = 0;
  /// For a result: no instruction of its own line uses it.
  bool isFinal = false;
  /// For a phi: the line of the branch that brings an operand, or that ends the block of its
  /// result.
  uint32_t branchLine = 0;

  bool hasTypeOf(const Tap &other) const { return type == other.type && width == other.width; }
};

/// None for an integer or a pointer.
std::optional<ElementType> floatTypeOf(Tap::Type type);
double floatOf(ElementType type, uint64_t bits);

/// As a comment for the end of the PTX.
std::string encodeTaps(const std::vector<Tap> &taps);
/// Of all its modules, by rising number. Fails with BadInput on a damaged table.
Result<std::vector<Tap>> tapsOf(const Bundle &bundle);

} // namespace irscope
