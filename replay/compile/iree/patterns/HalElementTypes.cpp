#include "replay/compile/iree/patterns/HalElementTypes.h"

namespace irscope::iree {
namespace {

/// The top byte of a number says what kind of type it is, and the lowest how wide.
constexpr int64_t numberFor(int64_t kind, int64_t bits) {
  return (kind << 24) | bits;
}

/// Signless, and then signed and unsigned.
constexpr int64_t integerKind = 0x10;

llvm::SmallVector<std::pair<mlir::Type, int64_t>> otherTypes(mlir::Builder types) {
  return {{types.getI1Type(), numberFor(0x13, 8)},
          {types.getF16Type(), numberFor(0x21, 16)},
          {types.getF32Type(), numberFor(0x21, 32)},
          {types.getF64Type(), numberFor(0x21, 64)},
          {types.getBF16Type(), numberFor(0x22, 16)},
          {mlir::ComplexType::get(types.getF32Type()), numberFor(0x23, 64)},
          {mlir::ComplexType::get(types.getF64Type()), numberFor(0x23, 128)},
          {types.getType<mlir::Float8E5M2Type>(), numberFor(0x24, 8)},
          {types.getType<mlir::Float8E4M3FNType>(), numberFor(0x25, 8)}};
}

} // namespace

std::optional<int64_t> halNumberOf(mlir::Type element) {
  for (const auto &[type, number] : otherTypes(mlir::Builder(element.getContext())))
    if (type == element)
      return number;
  if (const auto integer = dyn_cast<mlir::IntegerType>(element))
    return numberFor(integerKind + integer.getSignedness(), integer.getWidth());
  return std::nullopt;
}

mlir::Type elementOfHalNumber(int64_t number, mlir::MLIRContext *context) {
  mlir::Builder types(context);
  for (const auto &[type, known] : otherTypes(types))
    if (known == number)
      return type;
  for (const int64_t signedness : llvm::seq(3))
    for (const int64_t bits : {8, 16, 32, 64})
      if (numberFor(integerKind + signedness, bits) == number)
        return types.getIntegerType(bits);
  return {};
}

} // namespace irscope::iree
