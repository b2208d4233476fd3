#include "replay/compile/upstream/MlirAccesses.h"

#include "replay/compile/AccessTally.h"
#include "replay/compile/MlirOperations.h"
#include "replay/compile/Spelling.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/TypeSwitch.h>

#include <set>

namespace irscope {
namespace {

using mlir::Operation;
using mlir::Value;

/// The values that take over `use` unchanged: arguments of blocks and callees, and what is loaded
/// from a stack slot.
llvm::SmallVector<Value> copiesOf(mlir::OpOperand &use) {
  Operation *user = use.getOwner();
  llvm::SmallVector<Value> copies;
  const auto pass = [&](mlir::OperandRange given, mlir::ValueRange taken) {
    for (const auto [operand, argument] : llvm::zip(given, taken))
      if (operand == use.get())
        copies.push_back(argument);
  };
  const auto enter = [&](mlir::OperandRange given, mlir::SymbolRefAttr name) {
    auto callee = llvm::dyn_cast_if_present<mlir::FunctionOpInterface>(
        name ? mlir::SymbolTable::lookupNearestSymbolFrom(user, name) : nullptr);
    if (callee && !callee.isExternal())
      pass(given, callee.getArguments());
  };
  llvm::TypeSwitch<Operation *>(user)
      .Case(
          [&](gpu::LaunchFuncOp launch) { enter(launch.getKernelOperands(), launch.getKernel()); })
      .Case([&](mlir::CallOpInterface call) {
        enter(call.getArgOperands(), dyn_cast<mlir::SymbolRefAttr>(call.getCallableForCallee()));
      })
      .Case([&](mlir::BranchOpInterface branch) {
        if (const auto argument = branch.getSuccessorBlockArgument(use.getOperandNumber()))
          copies.push_back(*argument);
      })
      .Case([&](mlir::LoopLikeOpInterface loop) {
        if (const Value carried = loop.getTiedLoopRegionIterArg(&use))
          copies.push_back(carried);
      })
      .Case([&](LLVM::StoreOp store) {
        if (store.getValue() == use.get() && store.getAddr().getDefiningOp<LLVM::AllocaOp>())
          for (Operation *other : store.getAddr().getUsers())
            if (isa<LLVM::LoadOp>(other) && other->getResult(0).getType() == use.get().getType())
              copies.push_back(other->getResult(0));
      })
      .Case<LLVM::SelectOp, arith::SelectOp, LLVM::FreezeOp, LLVM::AddrSpaceCastOp>(
          [&](Operation *) { copies.push_back(user->getResult(0)); });
  return copies;
}

bool isIndex(Value integer) {
  llvm::SetVector<Value> reached;
  reached.insert(integer);
  for (size_t next = 0; next < reached.size(); ++next)
    for (mlir::OpOperand &use : reached[next].getUses()) {
      if (isa<LLVM::GEPOp>(use.getOwner()))
        return true;
      reached.insert_range(copiesOf(use));
      for (const Value result : use.getOwner()->getResults())
        if (result.getType().isIntOrIndex() && !result.getType().isInteger(1))
          reached.insert(result);
    }
  return false;
}

class AccessFinder {
public:
  ElementType find(Value pointer) {
    reach(pointer, {});
    while (!pending_.empty()) {
      const auto [value, position] = pending_.pop_back_val();
      for (mlir::OpOperand &use : value.getUses()) {
        for (const Value copy : copiesOf(use))
          reach(copy, position);
        followAggregate(use, position);
        if (position.empty())
          count(use);
      }
    }
    return tally_.best();
  }

private:
  /// Of the pointer within a structure, such as a memref's descriptor.
  using Position = std::vector<int64_t>;

  void reach(Value value, const Position &position) {
    if (seen_.emplace(value.getAsOpaquePointer(), position).second)
      pending_.emplace_back(value, position);
  }

  void followAggregate(mlir::OpOperand &use, Position position) {
    if (auto insert = dyn_cast<LLVM::InsertValueOp>(use.getOwner())) {
      if (&use == &insert.getValueMutable())
        position.insert(position.begin(), insert.getPosition().begin(), insert.getPosition().end());
      reach(insert, position);
    } else if (auto extract = dyn_cast<LLVM::ExtractValueOp>(use.getOwner())) {
      const auto [unmatched, rest] = std::ranges::mismatch(extract.getPosition(), position);
      if (unmatched == extract.getPosition().end())
        reach(extract, {rest, position.end()});
    } else if (isa<mlir::UnrealizedConversionCastOp>(use.getOwner())) {
      for (const Value result : use.getOwner()->getResults()) {
        if (const auto memref = dyn_cast<mlir::BaseMemRefType>(result.getType()))
          countType(memref.getElementType());
        reach(result, position);
      }
    }
  }

  void count(mlir::OpOperand &use) {
    llvm::TypeSwitch<Operation *>(use.getOwner())
        .Case([&](LLVM::GEPOp step) {
          if (!step.getElemType().isInteger(8))
            countType(step.getElemType(), Evidence::Layout);
          reach(step, {});
        })
        .Case<LLVM::LoadOp, LLVM::MaskedLoadOp, LLVM::masked_gather, LLVM::AtomicRMWOp>(
            [&](Operation *load) { countLoaded(load->getResult(0)); })
        .Case<LLVM::StoreOp, LLVM::MaskedStoreOp, LLVM::masked_scatter>([&](Operation *store) {
          const Value stored = store->getOperand(0);
          auto cast = stored.getDefiningOp<LLVM::BitcastOp>();
          if (use.getOperandNumber() != 0)
            countType(cast ? cast.getArg().getType() : stored.getType());
        })
        .Case([&](LLVM::AtomicCmpXchgOp exchange) { countType(exchange.getVal().getType()); })
        .Case<LLVM::MemcpyOp, LLVM::MemmoveOp, LLVM::MemsetOp>(
            [&](Operation *) { tally_.add(ElementType::I8, Evidence::Layout); });
  }

  void countLoaded(Value value) {
    for (Operation *user : value.getUsers())
      if (isa<LLVM::BitcastOp>(user))
        return countType(user->getResult(0).getType());
    countType(value.getType(), value.getType().isInteger() && isIndex(value)
                                   ? std::optional(Evidence::Index)
                                   : std::nullopt);
  }

  void countType(mlir::Type type, std::optional<Evidence> evidence = {}) {
    type.walk([&](mlir::Type part) {
      if (!part.isIntOrFloat() && !isa<LLVM::LLVMPointerType>(part))
        return;
      const ElementType element =
          parseElementType(spelling(part))
              .value_or(integerOfWidth(part.isIntOrFloat() ? part.getIntOrFloatBitWidth() : 64));
      if (evidence)
        tally_.add(element, *evidence);
      else
        tally_.add(element);
    });
  }

  std::set<std::pair<void *, Position>> seen_;
  llvm::SmallVector<std::pair<Value, Position>> pending_;
  AccessTally tally_;
};

} // namespace

ElementType accessedTypeOf(mlir::Value pointer) {
  return AccessFinder().find(pointer);
}

} // namespace irscope
