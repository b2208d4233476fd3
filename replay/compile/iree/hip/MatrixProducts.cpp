#include "replay/compile/iree/hip/MatrixProducts.h"

#include "replay/compile/iree/StandIns.h"

#include <llvm/Support/Regex.h>
#include <mlir/AsmParser/AsmParser.h>

namespace irscope::iree {
namespace {

struct Family {
  std::string_view prefix;
  int64_t lanes;
  int64_t rowsPerTurn;
  int64_t copies;
};

/// The first whose prefix starts IREE's name applies. A VMFMA is two MFMAs with their terms
/// interleaved.
constexpr std::array families{
    Family{"MFMA_F64_", 64, 1, 1}, Family{"MFMA_", 64, 4, 1},   Family{"VMFMA_", 64, 4, 1},
    Family{"WMMAR3_", 32, 1, 2},   Family{"WMMAR4_", 32, 8, 1},
};

std::optional<MatrixShape> shapeIn(llvm::StringRef name, llvm::ArrayRef<int64_t> sizes) {
  const auto *family =
      llvm::find_if(families, [&](const Family &each) { return name.starts_with(each.prefix); });
  if (family == families.end() || sizes.size() != 3 || sizes[0] != sizes[1] ||
      (sizes[0] != 16 && sizes[0] != 32) || sizes[2] < 1 || sizes[2] > 128)
    return std::nullopt;
  return MatrixShape{sizes[0], sizes[2], family->lanes, family->rowsPerTurn, family->copies};
}

/// Of a name that has `16x16x4` in it: those numbers, and the text after them.
std::pair<Numbers, llvm::StringRef> splitAtSizes(llvm::StringRef name) {
  llvm::SmallVector<llvm::StringRef> parts;
  if (!llvm::Regex("([0-9]+)x([0-9]+)x([0-9]+)\\.?(.*)").match(name, &parts))
    return {};
  Numbers sizes(3);
  for (const auto [size, digits] : llvm::zip(sizes, llvm::drop_begin(parts)))
    if (digits.getAsInteger(10, size))
      return {};
  return {sizes, parts.back()};
}

tl::unexpected<Error> unknownInstruction() {
  return fail(ErrorKind::Unsupported,
              "irscope knows only dense matrix instructions of one block and with no modifiers, on "
              "f64, f32, f16, bf16 or signed i8");
}

int64_t countOf(Value vector) {
  return cast<mlir::VectorType>(vector.getType()).getNumElements();
}

/// An instruction takes one element as a scalar, and packs narrow ones into integers.
Result<Value> unpack(Emitter &emit, Value value, mlir::Type element) {
  if (!element || !element.isIntOrFloat() || element.getIntOrFloatBitWidth() < 8 ||
      !mlir::getElementTypeOrSelf(value).isIntOrFloat())
    return unknownInstruction();
  if (!isa<mlir::VectorType>(value.getType()))
    value = vector::BroadcastOp::create(emit, mlir::VectorType::get({1}, value.getType()), value);
  const int64_t bits = countOf(value) * mlir::getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  if (bits % element.getIntOrFloatBitWidth() != 0)
    return unknownInstruction();
  return emit.fold<vector::BitCastOp>(
      mlir::VectorType::get({bits / element.getIntOrFloatBitWidth()}, element), value);
}

/// Whether a modifier, as an attribute or an operand, has other than its plain value.
bool isSet(IreeOp &op, llvm::StringRef name) {
  if (op[name])
    return constantOf(op[name]) != 0;
  if (const auto word = op.attribute<mlir::StringAttr>(name))
    return word.getValue() != "none";
  return op.attribute(name) && op.number(name) != 0;
}

/// To the type in which products are summed, or back.
Value convert(Emitter &emit, Value value, mlir::Type element) {
  const mlir::Type present = mlir::getElementTypeOrSelf(value);
  auto vector = dyn_cast<mlir::VectorType>(value.getType());
  const mlir::Type type = vector ? vector.clone(element) : element;
  if (present == element)
    return value;
  if (element.isInteger())
    return arith::ExtSIOp::create(emit, type, value);
  if (present.getIntOrFloatBitWidth() < element.getIntOrFloatBitWidth())
    return arith::ExtFOp::create(emit, type, value);
  return arith::TruncFOp::create(emit, type, value);
}

} // namespace

std::optional<MatrixShape> MatrixShape::named(llvm::StringRef intrinsic) {
  const auto [sizes, rest] = splitAtSizes(intrinsic);
  return rest.starts_with("_") && !rest.contains(',') ? shapeIn(intrinsic, sizes) : std::nullopt;
}

Result<Value> makeMatrixProduct(Emitter &emit, const MatrixShape &shape, Value a, Value b,
                                Value c) {
  const mlir::Type factor = mlir::getElementTypeOrSelf(a);
  const mlir::Type sum = mlir::getElementTypeOrSelf(c);
  const bool isHalf = factor.isF16() || factor.isBF16();
  const bool typesFit = factor.isInteger(8) ? sum.isInteger(32)
                        : isHalf            ? sum.isF32() || sum == factor
                                            : sum == factor && (sum.isF32() || sum.isF64());
  if (!typesFit || a.getType() != b.getType() ||
      countOf(a) * shape.lanes != shape.size * shape.terms * shape.copies ||
      countOf(c) * shape.lanes != shape.size * shape.size)
    return unknownInstruction();
  const mlir::Attribute numbers =
      emit.getDenseI64ArrayAttr({shape.size, shape.terms, shape.lanes, shape.rowsPerTurn});
  return makeStandIn(emit, matrixProductOp, {a, b, c}, c.getType(), {{"shape", numbers}})
      ->getResult(0);
}

Lowered readMatrixInstruction(IreeOp &op) {
  const llvm::StringRef name = nameOf(op.operation());
  auto [sizes, rest] = splitAtSizes(name);
  mlir::Type element = mlir::getElementTypeOrSelf(op["a"]);
  if (name.starts_with("rocdl.")) {
    rest.consume_back(".1k");
    if (rest == "iu8" && isSet(op, "signA") && isSet(op, "signB"))
      rest = "i8";
    if (!llvm::is_contained({"f64", "f32", "f16", "bf16", "i8"}, rest))
      return unknownInstruction();
    element = mlir::parseType(rest, op.getContext());
  } else if (sizes = op.numbers("shape"); sizes.empty()) {
    for (const char *size : {"m", "n", "k"})
      sizes.push_back(op.number(size).value_or(0));
  }
  for (const char *modifier :
       {"cbsz", "abid", "blgp", "reducePrecision", "negateA", "negateB", "negateC", "subwordOffset",
        "opsel", "unsignedA", "unsignedB", "clamp"})
    if (isSet(op, modifier))
      return unknownInstruction();
  if (op.number("blocks").value_or(1) != 1 || op["a"].getType() != op["b"].getType() ||
      !isa<mlir::VectorType>(op["c"].getType()))
    return unknownInstruction();

  const Value a = TRY(unpack(op, op["a"], element));
  const Value b = TRY(unpack(op, op["b"], element));
  // Only on RDNA 3 does a lane hold a whole row.
  const char *family = name.contains(".mfma") ? (element.isF64() ? "MFMA_F64_" : "MFMA_")
                       : !sizes.empty() && countOf(a) == sizes.back() ? "WMMAR3_"
                                                                      : "WMMAR4_";
  const std::optional<MatrixShape> shape = shapeIn(family, sizes);
  if (!shape)
    return unknownInstruction();
  return Values{TRY(makeMatrixProduct(op, *shape, a, b, op["c"]))};
}

Result<Value> multiplyInSubgroup(Emitter &emit, mlir::Operation *product, Subgroup &subgroup) {
  const Numbers numbers = IreeOp::numbersIn(product->getAttr("shape"));
  const MatrixShape shape{numbers[0], numbers[1], numbers[2], numbers[3]};
  if (shape.lanes != subgroup.size())
    return fail(ErrorKind::Unsupported,
                "cannot replay a matrix instruction for {} lanes with subgroup_size = {}",
                shape.lanes, subgroup.size());
  const Value start = product->getOperand(2);
  const mlir::Type factor = mlir::getElementTypeOrSelf(product->getOperand(0));
  const mlir::Type given = mlir::getElementTypeOrSelf(start);
  const mlir::Type wide = given.getIntOrFloatBitWidth() < 32 ? emit.getF32Type() : given;

  // A term of the left factor and one of the right each lie in one line.
  const Value lines = subgroup.memory(factor, {2, shape.terms, shape.size});
  const std::array<Value, 2> sides{emit.index(0), emit.index(1)};
  const Value place = emit.fold<arith::RemUIOp>(subgroup.lane(), emit.index(shape.size));
  const Value group = emit.fold<arith::DivUIOp>(subgroup.lane(), emit.index(shape.size));
  const int64_t held = countOf(product->getOperand(0));
  const Value firstTerm = emit.fold<arith::MulIOp>(group, emit.index(held % shape.terms));
  for (const int64_t number : llvm::seq(held)) {
    const Value term = emit.fold<arith::AddIOp>(firstTerm, emit.index(number));
    for (const auto [side, own] : llvm::zip(sides, product->getOperands()))
      memref::StoreOp::create(emit, vector::ExtractOp::create(emit, own, number), lines,
                              Values{side, term, place});
  }
  subgroup.wait(emit);

  const int64_t turns = countOf(start) / shape.rowsPerTurn;
  const Value firstRow = emit.fold<arith::MulIOp>(group, emit.index(shape.rowsPerTurn));
  const auto addTerm = [&](Value term, Value sum) -> Value {
    Values rows;
    for (const int64_t turn : llvm::seq(turns)) {
      const Value row = emit.fold<arith::AddIOp>(firstRow, emit.index(turn * shape.size / turns));
      const Value part =
          vector::LoadOp::create(emit, mlir::VectorType::get({shape.rowsPerTurn}, factor), lines,
                                 Values{sides[0], term, row});
      llvm::append_range(rows, vector::ToElementsOp::create(emit, part).getResults());
    }
    const Value left = convert(
        emit,
        emit.fold<vector::FromElementsOp>(mlir::VectorType::get({countOf(start)}, factor), rows),
        wide);
    const Value right = vector::BroadcastOp::create(
        emit, sum.getType(),
        convert(emit, memref::LoadOp::create(emit, lines, Values{sides[1], term, place}), wide));
    if (wide.isInteger())
      return arith::AddIOp::create(emit, sum, arith::MulIOp::create(emit, left, right));
    return vector::FMAOp::create(emit, left, right, sum);
  };
  const Value sum = emit.accumulate(sides[0], emit.index(shape.terms), sides[1],
                                    convert(emit, start, wide), addTerm);
  subgroup.wait(emit);
  return convert(emit, sum, given);
}

} // namespace irscope::iree
