#include "replay/compile/upstream/Expansions.h"

#include "replay/compile/Spelling.h"

#include <mlir/IR/BuiltinTypes.h>

namespace irscope {
namespace {

using mlir::Operation;

/// `%n1` is the size of dimension 1 and `%i1` its index. `%once` keeps the outer loop from being
/// empty at rank 1.
constexpr std::string_view softmaxText = R"(
  func.func @softmax(%in: {in}, %out: {out}) {{
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    {sizes}
    scf.parallel (%once{rows}) = (%zero{zeros}) to (%one{ends}) step (%one{ones}) {{
      %lowest = arith.constant {lowest}
      %nothing = arith.constant 0.0 : {type}
      %max = scf.for %i{axis} = %zero to %n{axis} step %one iter_args(%most = %lowest) -> {type} {{
        %x = memref.load %in[{at}] : {in}
        %next = arith.maxnumf %x, %most : {type}
        scf.yield %next : {type}
      }}
      %sum = scf.for %i{axis} = %zero to %n{axis} step %one iter_args(%part = %nothing) -> {type} {{
        %x = memref.load %in[{at}] : {in}
        %shifted = arith.subf %x, %max : {type}
        %power = math.exp %shifted : {type}
        memref.store %power, %out[{at}] : {out}
        %next = arith.addf %power, %part : {type}
        scf.yield %next : {type}
      }}
      scf.for %i{axis} = %zero to %n{axis} step %one {{
        %power = memref.load %out[{at}] : {out}
        %share = arith.divf %power, %sum : {type}
        memref.store %share, %out[{at}] : {out}
      }}
    }}
    return
  }})";

std::string softmaxLoops(Operation *softmax, mlir::MemRefType input, mlir::FloatType type) {
  const int64_t axis = softmax->getAttrOfType<mlir::IntegerAttr>("dimension").getInt();
  std::string sizes, at, rows, zeros, ends, ones;
  for (int64_t dimension = 0; dimension < input.getRank(); ++dimension) {
    sizes +=
        fmt::format("%d{0} = arith.constant {0} : index\n%n{0} = memref.dim %in, %d{0} : {1}\n",
                    dimension, spelling(input));
    at += fmt::format("{}%i{}", dimension == 0 ? "" : ", ", dimension);
    if (dimension != axis) {
      rows += fmt::format(", %i{}", dimension);
      zeros += ", %zero";
      ends += fmt::format(", %n{}", dimension);
      ones += ", %one";
    }
  }
  const auto lowest = llvm::APFloat::getInf(type.getFloatSemantics(), /*Negative=*/true);
  return fmt::format(softmaxText, fmt::arg("in", spelling(input)),
                     fmt::arg("out", spelling(softmax->getOperand(1).getType())),
                     fmt::arg("type", spelling(type)), fmt::arg("axis", axis),
                     fmt::arg("lowest", spelling(mlir::FloatAttr::get(type, lowest))),
                     fmt::arg("sizes", sizes), fmt::arg("at", at), fmt::arg("rows", rows),
                     fmt::arg("zeros", zeros), fmt::arg("ends", ends), fmt::arg("ones", ones));
}

/// `function` is the text of one that takes the operands of `op` and returns nothing.
Result<void> replaceByBody(MlirSession &session, Operation *op, const std::string &function) {
  const auto parsed = TRY(session.parse(function));
  mlir::Block &body = parsed.get().getBody()->front().getRegion(0).front();
  for (auto [argument, operand] : llvm::zip(body.getArguments(), op->getOperands()))
    argument.replaceAllUsesWith(operand);
  for (Operation &inner : llvm::make_early_inc_range(body.without_terminator()))
    inner.moveBefore(op);
  op->erase();
  return {};
}

} // namespace

Result<void> expandSoftmax(MlirSession &session, mlir::ModuleOp module) {
  std::vector<Operation *> found;
  module.walk([&](Operation *op) {
    if (op->getName().getStringRef() == "linalg.softmax")
      found.push_back(op);
  });
  for (Operation *softmax : found)
    if (const auto input = mlir::dyn_cast<mlir::MemRefType>(softmax->getOperand(0).getType()))
      if (const auto type = mlir::dyn_cast<mlir::FloatType>(input.getElementType()))
        TRY(replaceByBody(session, softmax, softmaxLoops(softmax, input, type)));
  return {};
}

Result<void> applyTransforms(MlirSession &session, mlir::ModuleOp module, std::string_view body) {
  const auto script = TRY(session.parse(fmt::format(R"(
    module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
        {}
        transform.yield
      }}
    }})",
                                                    body)));
  // The interpreter looks for its script within the IR that it works on.
  module.push_back(*script);
  const Result<void> applied = session.run(module, "transform-interpreter");
  script.get()->remove();
  return applied;
}

} // namespace irscope
