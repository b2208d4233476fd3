#include "core/ir/mlir/MlirLexer.h"
#include "replay/compile/iree/Dispatch.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/patterns/Bytes.h"
#include "replay/compile/iree/patterns/Patterns.h"

#include <numeric>

namespace irscope::iree {
namespace {

using syntax::numberAfter;

/// The least value, the greatest, and a divisor.
using Assumption = std::array<int64_t, 3>;

Result<std::vector<Assumption>> assumptionsIn(mlir::Attribute attribute) {
  const auto list = dyn_cast<mlir::ArrayAttr>(attribute);
  std::vector<Assumption> rows;
  for (const mlir::Attribute row : list ? list.getValue() : llvm::ArrayRef(attribute)) {
    const auto opaque = dyn_cast<mlir::OpaqueAttr>(row);
    if (!opaque)
      return IreeOp::unknownForm();
    const std::vector<Token> fields = lexMlir(opaque.getAttrData());
    rows.push_back({numberAfter(fields, "umin").value_or(0),
                    numberAfter(fields, "umax").value_or(INT64_MAX),
                    numberAfter(fields, "udiv").value_or(1)});
  }
  if (rows.empty())
    rows.push_back({0, INT64_MAX, 1});
  return rows;
}

Lowered assume(IreeOp &op, const Values &values, llvm::ArrayRef<mlir::NamedAttribute> attributes) {
  return makeStandIn(op, assumeOp, values, mlir::ValueRange(values).getTypes(), attributes)
      ->getResults();
}

Lowered assumeInt(IreeOp &op) {
  const auto operands = op.attribute<mlir::ArrayAttr>("assumptions");
  if (!operands || operands.size() != op.all("values").size())
    return IreeOp::unknownForm();
  Numbers firstRow, bounds;
  llvm::SmallVector<mlir::Attribute> columns;
  for (const mlir::Attribute operand : operands) {
    const std::vector<Assumption> rows = TRY(assumptionsIn(operand));
    Assumption bound = rows.front();
    Numbers column;
    for (const Assumption &row : rows) {
      bound = {std::min(bound[0], row[0]), std::max(bound[1], row[1]), std::gcd(bound[2], row[2])};
      llvm::append_range(column, row);
    }
    llvm::append_range(firstRow, rows.front());
    llvm::append_range(bounds, bound);
    columns.push_back(op.getDenseI64ArrayAttr(column));
  }
  return assume(op, op.all("values"),
                {{"row", op.getDenseI64ArrayAttr(firstRow)},
                 {"bounds", op.getDenseI64ArrayAttr(bounds)},
                 {"rows", op.getArrayAttr(columns)}});
}

Lowered workloadOrdinal(IreeOp &op) {
  const std::optional<int64_t> ordinal = op.number("ordinal");
  if (!ordinal)
    return IreeOp::unknownForm();
  return assume(op, {op["value"]}, {{"workload", op.getI64IntegerAttr(*ordinal)}});
}

Lowered numbered(IreeOp &op, std::string_view name, std::optional<int64_t> number) {
  if (number.value_or(-1) < 0 || *number >= maxInterfaceSize || op.number("set").value_or(0) != 0)
    return fail(ErrorKind::Unsupported, "it needs a number below {}, in descriptor set 0",
                maxInterfaceSize);
  return Values{
      makeNumbered(op, name, *number, TRY(op.resultType()), op.operation()->getOperands())};
}

Lowered pushConstant(IreeOp &op) {
  const std::optional<int64_t> older = op.number("index");
  op.attribute("values");
  return numbered(op, constantOp, older ? older : op.number("ordinal"));
}

Lowered counts(IreeOp &op) {
  Values sizes = op.all("values");
  for (const mlir::OpFoldResult size : TRY(op.mixed("sizes")))
    sizes.push_back(op.valueOf(size));
  makeStandIn(op, countsOp, sizes);
  return {};
}

template <typename Query> Lowered workgroupQuery(IreeOp &op) {
  const int64_t axis = op.number("dimension").value_or(-1);
  if (axis < 0 || axis > 2)
    return fail(ErrorKind::Unsupported, "a grid has three dimensions");
  return Values{op.gpuQuery<Query>(axis)};
}

Lowered streamSubspan(IreeOp &op) {
  const SizedType type = TRY(SizedType::of(TRY(op.resultType()), op.all("result.size")));
  TRY(type.requireWholeBytes());
  return Values{type.view(op, op["source"], op["offset"])};
}

} // namespace

const Patterns &interfacePatterns() {
  static const Patterns patterns{
      {"util.assume.int", assumeInt},
      {"*.dispatch.workload.ordinal", workloadOrdinal},
      {"hal.interface.binding.subspan",
       [](IreeOp &op) { return numbered(op, subspanOp, op.number("binding")); }},
      {"hal.interface.constant.load", pushConstant},
      {"hal.return iree_codegen.yield iree_codegen.workgroup_count_hint", counts},
      {"hal.interface.workgroup.id", workgroupQuery<gpu::BlockIdOp>},
      {"hal.interface.workgroup.count", workgroupQuery<gpu::GridDimOp>},
      {"hal.interface.workgroup.size", workgroupQuery<gpu::BlockDimOp>},
      {"stream.binding.subspan", streamSubspan},
  };
  return patterns;
}

} // namespace irscope::iree
