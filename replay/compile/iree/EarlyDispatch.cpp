#include "replay/compile/iree/EarlyDispatch.h"

#include "replay/compile/iree/DispatchArguments.h"
#include "replay/compile/iree/StandIns.h"

#include <llvm/ADT/SetVector.h>

namespace irscope::iree {
namespace {

using mlir::Value;

tl::unexpected<Error> cannotRunAlone(std::string_view why) {
  return fail(
      ErrorKind::Unsupported,
      "cannot replay the dispatch alone at this stage, since {}; --entry with the program's "
      "name runs it",
      why);
}

void bindWorkload(func::FuncOp function, const Signature *signature) {
  for (mlir::Operation *op : findStandIns(function, assumeOp))
    if (!op->hasAttr("workload"))
      replace(op, op->getOperands());
  for (mlir::Operation *op : findStandIns(function, assumeOp)) {
    const int64_t ordinal = op->getAttrOfType<mlir::IntegerAttr>("workload").getInt();
    const std::optional<size_t> number = signature ? constantHolding(*signature, ordinal) : ordinal;
    Emitter emit(&function.front().front());
    if (Value size = op->getOperand(0); number && !constantOf(size))
      size.replaceAllUsesWith(makeNumbered(emit, constantOp, *number, size.getType()));
  }
}

Result<void> bindTensor(Value tensor, const TensorPlace &place) {
  mlir::Operation *source = tensor.getDefiningOp();
  llvm::SmallVector<Value> sizes;
  if (auto view = llvm::dyn_cast_if_present<memref::ViewOp>(source))
    sizes = view.getSizes();
  for (mlir::Operation *user : tensor.getUsers()) {
    if (nameOf(user) == shapeOp) {
      sizes = user->getOperands().drop_front();
      source = user;
    }
  }
  if (sizes.size() != cast<mlir::MemRefType>(tensor.getType()).getNumDynamicDims())
    return cannotRunAlone("it does not state the sizes of a tensor");
  Emitter emit(source ? source : &tensor.getParentBlock()->front());
  sizes.insert(sizes.begin(), emit.index(place.byteOffset));
  tensor.replaceAllUsesWith(makeNumbered(emit, subspanOp, place.binding, tensor.getType(), sizes));
  return {};
}

} // namespace

llvm::SmallVector<Value> findDispatchTensors(func::FuncOp function) {
  llvm::SetVector<Value> tensors;
  for (bufferization::ToTensorOp use : findAll<bufferization::ToTensorOp>(function))
    if (mlir::Operation *source = use.getBuffer().getDefiningOp();
        !source || nameOf(source) == subspanOp ||
        (isa<memref::ViewOp>(source) && isa<mlir::BlockArgument>(source->getOperand(0))))
      tensors.insert(use.getBuffer());
  return tensors.takeVector();
}

Result<void> bindEarlyArguments(func::FuncOp function, const Signature *signature) {
  bindWorkload(function, signature);
  const llvm::SmallVector<Value> tensors = findDispatchTensors(function);
  const std::map<size_t, TensorPlace> places =
      signature ? placesOfTensors(*signature) : std::map<size_t, TensorPlace>();
  for (const auto [number, tensor] : llvm::enumerate(tensors)) {
    if (signature && (places.size() != tensors.size() || !places.contains(number)))
      return cannotRunAlone("later passes change which tensors it takes");
    TRY(bindTensor(tensor, signature ? places.at(number) : TensorPlace{number}));
  }
  for (mlir::Operation *op : findStandIns(function, shapeOp))
    op->erase();
  // What remains of the arguments is the arithmetic of offsets that nothing uses now.
  for (mlir::Operation &op : llvm::make_early_inc_range(llvm::reverse(function.front())))
    if (mlir::isOpTriviallyDead(&op))
      op.erase();
  if (!llvm::all_of(function.getArguments(), std::mem_fn(&Value::use_empty)))
    return cannotRunAlone("it takes a scalar that is no part of its workload");
  function.front().eraseArguments(0, function.getNumArguments());
  function.removeArgAttrsAttr();
  function.setType(mlir::FunctionType::get(function.getContext(), {}, {}));
  return {};
}

} // namespace irscope::iree
