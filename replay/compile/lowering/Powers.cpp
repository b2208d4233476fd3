#include "replay/compile/lowering/Powers.h"

#include "replay/compile/Spelling.h"
#include "replay/compile/lowering/Expansions.h"

#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/TypeUtilities.h>

namespace irscope {
namespace {

/// The sign is put back apart, since a large exponent loses its last bit as a float.
constexpr std::string_view powerText = R"(
  func.func @power(%base: {float}, %exponent: {integer}) -> {float} {{
    {widen}
    %times = arith.sitofp {count} : {counted} to {double}
    %size = math.absf {wide} : {double}
    %even = math.powf %size, %times : {double}
    %odd = math.copysign %even, {wide} : {double}
    %isOdd = arith.trunci {count} : {counted} to {bit}
    %power = arith.select %isOdd, %odd, %even : {bit}, {double}
    {narrow}
    return {result} : {float}
  }})";

std::string powerInDoubles(mlir::Type base, mlir::Type exponent) {
  mlir::MLIRContext *context = base.getContext();
  const auto like = [&](mlir::Type element) {
    auto shaped = mlir::dyn_cast<mlir::ShapedType>(base);
    return spelling(shaped ? mlir::Type(shaped.clone(element)) : element);
  };
  const std::string floats = spelling(base);
  const std::string integers = spelling(exponent);
  const std::string doubles = like(mlir::Float64Type::get(context));
  const std::string longs = like(mlir::IntegerType::get(context, 64));
  const mlir::Type element = mlir::getElementTypeOrSelf(exponent);
  const bool widensBase = floats != doubles;
  const bool widensExponent = element.isIndex() || element.getIntOrFloatBitWidth() < 64;
  std::string widen;
  if (widensBase)
    widen += fmt::format("%wide = arith.extf %base : {} to {}\n", floats, doubles);
  if (widensExponent)
    widen += fmt::format("%count = arith.{} %exponent : {} to {}\n",
                         element.isIndex() ? "index_cast" : "extsi", integers, longs);
  return fmt::format(
      powerText, fmt::arg("float", floats), fmt::arg("integer", integers),
      fmt::arg("double", doubles), fmt::arg("bit", like(mlir::IntegerType::get(context, 1))),
      fmt::arg("widen", widen), fmt::arg("wide", widensBase ? "%wide" : "%base"),
      fmt::arg("count", widensExponent ? "%count" : "%exponent"),
      fmt::arg("counted", widensExponent ? longs : integers),
      fmt::arg("narrow",
               widensBase ? fmt::format("%result = arith.truncf %power : {} to {}", doubles, floats)
                          : ""),
      fmt::arg("result", widensBase ? "%result" : "%power"));
}

} // namespace

Result<void> expandPowers(MlirSession &session, mlir::ModuleOp module) {
  for (mlir::Operation *power : allNamed(module, "math.fpowi")) {
    const mlir::Type exponent = power->getOperand(1).getType();
    if (!mlir::getElementTypeOrSelf(exponent).isInteger(32))
      TRY(replaceByBody(session, power, powerInDoubles(power->getOperand(0).getType(), exponent)));
  }
  return {};
}

} // namespace irscope
