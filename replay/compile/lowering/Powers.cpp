#include "replay/compile/lowering/Powers.h"

#include "replay/compile/Emitter.h"

#include <mlir/IR/TypeUtilities.h>

namespace irscope {
namespace {

using mlir::Value;

Value powerInDoubles(math::FPowIOp power) {
  Emitter emit(power);
  const auto like = [&](mlir::Type element) {
    auto shaped = dyn_cast<mlir::ShapedType>(power.getType());
    return shaped ? mlir::Type(shaped.clone(element)) : element;
  };
  const mlir::Type doubles = like(emit.getF64Type());
  const bool widens = power.getType() != doubles;
  Value base = power.getLhs();
  if (widens)
    base = arith::ExtFOp::create(emit, doubles, base);
  Value count = power.getRhs();
  if (const mlir::Type element = mlir::getElementTypeOrSelf(count); element.isIndex())
    count = arith::IndexCastOp::create(emit, like(emit.getI64Type()), count);
  else if (element.getIntOrFloatBitWidth() < 64)
    count = arith::ExtSIOp::create(emit, like(emit.getI64Type()), count);

  // The sign is put back apart, since a large exponent loses its last bit as a float.
  const Value times = arith::SIToFPOp::create(emit, doubles, count);
  const Value even = math::PowFOp::create(emit, math::AbsFOp::create(emit, base), times);
  const Value odd = math::CopySignOp::create(emit, even, base);
  const Value isOdd = arith::TruncIOp::create(emit, like(emit.getI1Type()), count);
  const Value result = arith::SelectOp::create(emit, isOdd, odd, even);
  return widens ? arith::TruncFOp::create(emit, power.getType(), result).getResult() : result;
}

} // namespace

Result<void> expandPowers(MlirSession &session, mlir::ModuleOp module) {
  bool expanded = false;
  for (math::FPowIOp power : findAll<math::FPowIOp>(module))
    if (!mlir::getElementTypeOrSelf(power.getRhs()).isInteger(32)) {
      replace(power, powerInDoubles(power));
      expanded = true;
    }
  // A base may be wider than a double.
  return expanded ? session.verify(module) : Result<void>();
}

} // namespace irscope
