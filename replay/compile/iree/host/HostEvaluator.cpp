#include "replay/compile/iree/host/HostEvaluator.h"

#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/host/BufferViews.h"
#include "replay/compile/iree/host/CommandBuffers.h"
#include "replay/compile/iree/patterns/Patterns.h"
#include "replay/compile/iree/syntax/IreeSyntax.h"

namespace irscope::iree {
namespace {

using mlir::IRMapping;

/// Ends recursion.
constexpr int maxCallDepth = 16;
/// Ends calls and loops that multiply.
constexpr size_t maxSteps = size_t{1} << 20;

class Evaluator {
public:
  Evaluator(const StageTokens &stage, func::FuncOp entry, Caveats &caveats)
      : symbols_(entry->getParentOp()), entry_(entry), caveats_(caveats), emit_(entry),
        views_(known_), commands_(stage, known_) {}

  Result<func::FuncOp> evaluate() {
    result_ = emit_.enterFunction("iree.entry", entry_.getArgumentTypes());
    for (func::FuncOp function : symbols_.getOp()->getRegion(0).getOps<func::FuncOp>())
      if (function->hasAttr(initializerAttribute))
        TRY(call(function, {}));
    const Values results = TRY(call(entry_, result_.getArguments()));
    result_.front().getTerminator()->setOperands(results);
    result_.setType(emit_.getFunctionType(result_.front().getArgumentTypes(),
                                          mlir::ValueRange(results).getTypes()));
    const mlir::StringAttr name = entry_.getSymNameAttr();
    entry_.erase();
    result_.setName(name);
    return result_;
  }

private:
  Lowered call(func::FuncOp function, mlir::ValueRange arguments) {
    if (!function.getBody().hasOneBlock() || ++depth_ > maxCallDepth)
      return fail(ErrorKind::Unsupported,
                  "cannot replay `util.call` of @{}: it is recursive, or the stage lacks its code",
                  function.getName().str());
    IRMapping mapping;
    Lowered results = run(function.front(), arguments, mapping);
    --depth_;
    return results;
  }

  /// Gives the operands of the terminator.
  Lowered run(mlir::Block &block, mlir::ValueRange arguments, IRMapping &mapping) {
    if (arguments.size() != block.getNumArguments() || !block.mightHaveTerminator())
      return fail(ErrorKind::Unsupported,
                  "the stage is not valid MLIR: a call does not fit its callee");
    mapping.map(block.getArguments(), arguments);
    for (mlir::Operation &op : block.without_terminator())
      mapping.map(op.getResults(), TRY(step(&op, mapping)));
    return mapped(block.getTerminator()->getOperands(), mapping);
  }

  static Values mapped(mlir::ValueRange values, const IRMapping &mapping) {
    return llvm::map_to_vector(values, [&](Value value) { return mapping.lookupOrDefault(value); });
  }

  Lowered step(mlir::Operation *op, IRMapping &mapping) {
    if (++steps_ > maxSteps)
      return fail(ErrorKind::Unsupported, "the host code comes to over {} operations", maxSteps);
    const Values operands = mapped(op->getOperands(), mapping);
    if (auto caller = dyn_cast<func::CallOp>(op))
      if (auto callee = symbols_.lookup<func::FuncOp>(caller.getCallee());
          callee && !callee.isExternal())
        return call(callee, operands);
    if (isIrees(op)) {
      mlir::Operation *copy = emit_.clone(*op, mapping);
      Lowered values = IreeOp::lower(copy, caveats_, [&](IreeOp &named) { return follow(named); });
      copy->erase();
      return values;
    }
    if (isa<scf::IfOp, scf::IndexSwitchOp, arith::SelectOp>(op))
      if (const std::optional<int64_t> way = known_.evaluate(operands[0]))
        return choose(op, *way, operands, mapping);
    if (auto loop = dyn_cast<scf::WhileOp>(op);
        loop && !findStandIns(loop, "hal.devices.get").empty())
      return unroll(loop, operands, mapping);
    return leave(op, mapping);
  }

  Lowered choose(mlir::Operation *op, int64_t way, const Values &operands, IRMapping &mapping) {
    if (isa<arith::SelectOp>(op))
      return Values{operands[way != 0 ? 1 : 2]};
    mlir::Region *taken = nullptr;
    if (auto branch = dyn_cast<scf::IndexSwitchOp>(op)) {
      const size_t number = llvm::find(branch.getCases(), way) - branch.getCases().begin();
      taken = number < branch.getNumCases() ? &branch.getCaseRegions()[number]
                                            : &branch.getDefaultRegion();
    } else {
      taken = &op->getRegion(way != 0 ? 0 : 1);
    }
    return taken->empty() ? Lowered() : run(taken->front(), {}, mapping);
  }

  /// For the loop in which a program looks for its device.
  Lowered unroll(scf::WhileOp loop, Values carried, IRMapping &mapping) {
    for (;;) {
      carried = TRY(run(*loop.getBeforeBody(), carried, mapping));
      const std::optional<int64_t> goesOn = known_.evaluate(carried.front());
      carried.erase(carried.begin());
      if (!goesOn)
        return fail(ErrorKind::Unsupported,
                    "cannot replay `hal.devices.get` in a loop whose end depends on the input");
      if (*goesOn == 0)
        return carried;
      carried = TRY(run(*loop.getAfterBody(), carried, mapping));
    }
  }

  /// Leaves `op` to run, but goes through its regions.
  Lowered leave(mlir::Operation *op, IRMapping &mapping) {
    if (!contains(
            op, [](mlir::Operation *inner) { return isIrees(inner) || isa<func::CallOp>(inner); }))
      return emit_.clone(*op, mapping)->getResults();
    mlir::Operation *copy = emit_.cloneWithoutRegions(*op, mapping);
    const mlir::OpBuilder::InsertionGuard guard(emit_);
    for (const auto [region, own] : llvm::zip(op->getRegions(), copy->getRegions())) {
      if (region.empty())
        continue;
      if (!region.hasOneBlock())
        return fail(ErrorKind::Unsupported, "cannot replay `{}` with branches", nameOf(op));
      const llvm::SmallVector<mlir::Location> places(region.getNumArguments(), op->getLoc());
      mlir::Block *block = emit_.createBlock(&own, {}, region.getArgumentTypes(), places);
      TRY(run(region.front(), block->getArguments(), mapping));
      emit_.clone(region.front().back(), mapping);
    }
    return copy->getResults();
  }

  Lowered follow(IreeOp &op) {
    const std::string_view name = nameOf(op.operation());
    if (name.starts_with("hal.tensor.") || name.starts_with("hal.buffer_view."))
      return views_.lower(op);
    if (name == "hal.devices.get")
      return Values{op.fold<arith::AddIOp>(op["number"], op.index(1))};
    if (name.starts_with("hal."))
      return commands_.lower(op);

    const auto global = op.attribute<mlir::FlatSymbolRefAttr>("global");
    if (!global)
      return IreeOp::unknownForm();
    if (name == "util.global.load") {
      if (!globals_.contains(global))
        globals_[global] = TRY(initialValueOf(global));
      return Values{globals_[global]};
    }
    if (op.operation()->getBlock() != &result_.front())
      return fail(ErrorKind::Unsupported, "it stands within a loop or a branch");
    globals_[global] = op["value"];
    return {};
  }

  Result<Value> initialValueOf(mlir::FlatSymbolRefAttr name) {
    const auto unknown = fail(ErrorKind::Unsupported, "the log does not hold the value of @{}",
                              name.getValue().str());
    mlir::Operation *declaration = findGlobal(name.getAttr());
    if (!declaration)
      return unknown;
    IreeOp global = TRY(IreeOp::read(declaration, caveats_));
    global.setInsertionPointToStart(&result_.front());
    const mlir::Attribute value = global.attribute("initial_value");
    if (const auto opaque = llvm::dyn_cast_if_present<mlir::OpaqueAttr>(value)) {
      if (opaque.getAttrData().starts_with("device."))
        return global.integer(++deviceCount_, global.getI64Type());
      if (opaque.getAttrData().starts_with("timepoint"))
        return global.integer(0, global.getI1Type());
      if (const auto type = dyn_cast<mlir::RankedTensorType>(opaque.getType());
          type && type.hasStaticShape() && opaque.getAttrData().starts_with("uninitialized"))
        return tensor::EmptyOp::create(global, type, mlir::ValueRange()).getResult();
      return unknown;
    }
    if (const auto constant = llvm::dyn_cast_if_present<mlir::TypedAttr>(value))
      return arith::ConstantOp::create(global, constant).getResult();
    // An integer starts at zero. Anything else must be stored before it is loaded.
    const auto type = global.attribute<mlir::TypeAttr>("type");
    if (value || !type || !type.getValue().isIntOrIndex())
      return unknown;
    return global.integer(0, type.getValue());
  }

  /// A symbol table does not see the properties of an unknown operation.
  mlir::Operation *findGlobal(mlir::StringAttr name) {
    for (mlir::Operation &op : symbols_.getOp()->getRegion(0).front())
      if (nameOf(&op) == "util.global")
        if (Result<IreeOp> global = IreeOp::read(&op, caveats_);
            global && global->attribute("sym_name") == name)
          return &op;
    return nullptr;
  }

  mlir::SymbolTable symbols_;
  func::FuncOp entry_;
  Caveats &caveats_;
  Emitter emit_;
  func::FuncOp result_;
  PushConstants known_;
  BufferViews views_;
  CommandBuffers commands_;
  llvm::DenseMap<mlir::Attribute, Value> globals_;
  int depth_ = 0;
  size_t steps_ = 0;
  int64_t deviceCount_ = 0;
};

} // namespace

Result<func::FuncOp> evaluateHostCode(MlirSession &session, const StageTokens &stage,
                                      func::FuncOp entry, Caveats &caveats) {
  const auto module = cast<mlir::ModuleOp>(entry->getParentOp());
  for (func::FuncOp function : findAll<func::FuncOp>(module))
    if (!function.isExternal() && !function.getBody().hasOneBlock())
      TRY(session.run(function, "lift-cf-to-scf"));
  const func::FuncOp evaluated = TRY(Evaluator(stage, entry, caveats).evaluate());
  for (mlir::Operation *global : findStandIns(module, "util.global"))
    global->erase();
  return evaluated;
}

} // namespace irscope::iree
