#include "replay/compile/iree/patterns/ElementTypes.h"

namespace irscope::iree {
namespace {

/// The top byte of a number. The lowest is the width.
enum Kind : uint8_t { Integer = 0x10, Signed, Unsigned, Boolean, Ieee = 0x21, Brain };
constexpr int kindShift = 24;
constexpr int64_t widthMask = 0xFF;

} // namespace

std::optional<int64_t> halNumberOf(mlir::Type element) {
  const auto number = [](int64_t kind, int64_t bits) { return (kind << kindShift) | bits; };
  if (element.isInteger(1))
    return number(Boolean, 8);
  if (element.isInteger())
    return number(element.isSignedInteger()     ? Signed
                  : element.isUnsignedInteger() ? Unsigned
                                                : Integer,
                  element.getIntOrFloatBitWidth());
  if (element.isBF16() || element.isF16() || element.isF32() || element.isF64())
    return number(element.isBF16() ? Brain : Ieee, element.getIntOrFloatBitWidth());
  return std::nullopt;
}

mlir::Type elementOfHalNumber(int64_t number, mlir::MLIRContext *context) {
  mlir::Builder types(context);
  const int64_t kind = number >> kindShift;
  if (kind >= Integer && kind < Boolean && (number & widthMask) != 0)
    return types.getIntegerType(number & widthMask);
  for (const mlir::Type type :
       std::initializer_list<mlir::Type>{types.getI1Type(), types.getBF16Type(), types.getF16Type(),
                                         types.getF32Type(), types.getF64Type()})
    if (halNumberOf(type) == number)
      return type;
  return {};
}

} // namespace irscope::iree
