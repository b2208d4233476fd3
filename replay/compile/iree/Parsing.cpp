#include "replay/compile/iree/Parsing.h"

#include "replay/compile/Emitter.h"
#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/PushConstants.h"
#include "replay/compile/iree/syntax/StandIns.h"

#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/IRMapping.h>

namespace irscope::iree {
namespace {

bool isOpaque(mlir::Attribute attribute) {
  return attribute.walk([](mlir::OpaqueAttr) { return mlir::WalkResult::interrupt(); })
      .wasInterrupted();
}

/// Bufferization leaves a buffer as the result of the loops and branches that fill it, which hides
/// what it is a view of.
void bypassUnchangedBuffers(mlir::Operation *op) {
  const auto yielded = [&](unsigned region, unsigned number) {
    return op->getRegion(region).front().getTerminator()->getOperand(number);
  };
  for (mlir::OpResult result : op->getResults()) {
    const unsigned number = result.getResultNumber();
    if (!llvm::isa<mlir::MemRefType>(result.getType()))
      continue;
    if (nameOf(op) == "scf.if" && yielded(0, number) == yielded(1, number))
      result.replaceAllUsesWith(yielded(0, number));
    if (nameOf(op) == "scf.for" && yielded(0, number) == op->getRegion(0).getArgument(number + 1)) {
      const mlir::Value initial = op->getOperands().take_back(op->getNumResults())[number];
      op->getRegion(0).getArgument(number + 1).replaceAllUsesWith(initial);
      result.replaceAllUsesWith(initial);
    }
  }
}

/// The buffer behind the tensors and views that loads and stores are rewritten to.
mlir::Value sourceOf(mlir::Value value) {
  while (value.getDefiningOp() && nameOf(value.getDefiningOp()) != subspanOp &&
         value.getDefiningOp()->getNumOperands() != 0 &&
         llvm::isa<mlir::ShapedType>(value.getDefiningOp()->getOperand(0).getType()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

bool isSameBinding(mlir::Value a, mlir::Value b) {
  const auto isSubspan = [](mlir::Value value) {
    return value.getDefiningOp() && nameOf(value.getDefiningOp()) == subspanOp;
  };
  return a == b || (isSubspan(a) && isSubspan(b) &&
                    numberOf(a.getDefiningOp()) == numberOf(b.getDefiningOp()));
}

/// A load needs no copy of a buffer that nothing writes.
void eraseNeedlessSnapshots(mlir::Operation *root) {
  llvm::SetVector<mlir::Value> written;
  root->walk([&](mlir::Operation *op) {
    if (nameOf(op) == "bufferization.materialize_in_destination")
      written.insert(sourceOf(op->getOperand(1)));
    else if (!nameOf(op).starts_with("bufferization."))
      written.insert_range(llvm::map_range(buffersWrittenBy(op), sourceOf));
  });
  for (mlir::Operation *op : findAll(root, "bufferization.alloc_tensor")) {
    if (op->removeAttr(snapshotAttribute) && llvm::none_of(written, [&](mlir::Value buffer) {
          return isSameBinding(buffer, sourceOf(op->getOperand(0)));
        }))
      replace(op, op->getOperands());
  }
}

/// Whether `tensor` is an `scf.forall`'s shared output or a part of one, with no other reader.
bool isSharedOutput(mlir::Value tensor) {
  if (llvm::count_if(tensor.getUses(), [](mlir::OpOperand &use) {
        const std::string_view user = nameOf(use.getOwner());
        return user != "tensor.dim" &&
               (user != "tensor.parallel_insert_slice" || use.getOperandNumber() == 0);
      }) > 1)
    return false;
  if (mlir::Operation *op = tensor.getDefiningOp())
    return nameOf(op) == "tensor.extract_slice" && isSharedOutput(op->getOperand(0));
  const auto argument = llvm::cast<mlir::BlockArgument>(tensor);
  mlir::Operation *loop = argument.getOwner()->getParentOp();
  if (nameOf(loop) != "scf.for")
    return nameOf(loop) == "scf.forall";
  return isSharedOutput(
      loop->getOperands().take_back(loop->getNumResults())[argument.getArgNumber() - 1]);
}

/// With a copy for each thread or workgroup, the last to hand its own back would undo the others.
Result<void> writeSharedOutputsInPlace(mlir::Operation *root) {
  for (mlir::Operation *op : findAll(root, "bufferization.alloc_tensor")) {
    if (!op->removeAttr(sharedOutputAttribute))
      continue;
    if (isSharedOutput(op->getOperand(0))) {
      replace(op, op->getOperands());
      continue;
    }
    mlir::Operation *function = op;
    bool isDistributed = false;
    for (; function != root && nameOf(function) != "func.func"; function = function->getParentOp())
      isDistributed |= nameOf(function) == "scf.forall";
    if (isDistributed || contains(function, [](mlir::Operation *inner) {
          return nameOf(inner) == "gpu.block_id" || nameOf(inner) == "gpu.thread_id";
        }))
      return fail(
          ErrorKind::Unsupported,
          "cannot replay `iree_linalg_ext.scatter` or `map_store`: each workgroup or thread "
          "hands back a whole tensor, of which it wrote a part; try a stage after "
          "bufferization");
  }
  return {};
}

/// A part of a buffer that has the shape of the whole is the whole.
bool copiesOntoItself(mlir::Operation *copy) {
  const auto uncast = [](mlir::Value buffer) {
    while (buffer.getDefiningOp() && nameOf(buffer.getDefiningOp()) == "memref.cast")
      buffer = buffer.getDefiningOp()->getOperand(0);
    return buffer;
  };
  const mlir::Value source = uncast(copy->getOperand(0));
  const mlir::Value target = uncast(copy->getOperand(1));
  mlir::Operation *view = target.getDefiningOp();
  return source == target ||
         (view && nameOf(view) == "memref.subview" && uncast(view->getOperand(0)) == source &&
          llvm::all_of(view->getAttrOfType<mlir::DenseI64ArrayAttr>("static_offsets").asArrayRef(),
                       [](int64_t offset) { return offset == 0; }));
}

/// MLIR adds a number to the name of a resource that an earlier parse has met, but the values made
/// up for one that the log elides go by its name.
void restoreResourceNames(mlir::ModuleOp module, std::string_view text) {
  using Handle = mlir::DenseResourceElementsHandle;
  const auto isInText = [&](llvm::StringRef name) {
    return text.find(fmt::format("<{}>", name.str())) != std::string_view::npos;
  };
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([&](mlir::DenseResourceElementsAttr constant) -> mlir::Attribute {
    const Handle handle = constant.getRawHandle();
    const llvm::StringRef name = handle.getKey().rsplit('_').first;
    if (handle.getBlob() || isInText(handle.getKey()) || !isInText(name))
      return constant;
    auto *first = Handle::getManagerInterface(module.getContext()).getBlobManager().lookup(name);
    return first ? mlir::DenseResourceElementsAttr::get(constant.getType(),
                                                        Handle(first, handle.getDialect()))
                 : constant;
  });
  replacer.recursivelyReplaceElementsIn(module);
}

} // namespace

Result<Module> parseRewritten(MlirSession &session, std::string_view text) {
  session.context().allowUnregisteredDialects();
  Module module = TRY(session.parse(text));
  restoreResourceNames(*module, text);
  for (mlir::Operation *op : findAll(*module, sameOp))
    replace(op, op->getOperands());
  for (mlir::Operation *op : findAll(*module, "scf.execute_region")) {
    if (op->hasAttr(scopeAttribute) && op->getRegion(0).hasOneBlock())
      replace(op, inlineBlock(op->getRegion(0).front(), {}, op));
  }
  eraseHints(*module);
  eraseNeedlessSnapshots(*module);
  TRY(writeSharedOutputsInPlace(*module));
  return module;
}

void eraseHints(mlir::Operation *root) {
  root->walk([](mlir::Operation *op) {
    for (const mlir::NamedAttribute attribute : llvm::to_vector(op->getDiscardableAttrs())) {
      if (isOpaque(attribute.getValue()))
        op->removeDiscardableAttr(attribute.getName());
    }
    bypassUnchangedBuffers(op);
    if (nameOf(op) == "memref.assume_alignment")
      replace(op, op->getOperands());
  });
  root->walk([](mlir::Operation *op) {
    const std::string_view name = nameOf(op);
    if (name == "memref.dealloc" || (name == "memref.copy" && copiesOntoItself(op)))
      op->erase();
  });
}

llvm::SmallVector<mlir::Value> inlineBlock(mlir::Block &block, mlir::ValueRange arguments,
                                           mlir::Operation *place) {
  mlir::IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  mlir::OpBuilder builder(place);
  for (mlir::Operation &op : block.without_terminator())
    builder.clone(op, mapping);
  return llvm::map_to_vector(block.getTerminator()->getOperands(),
                             [&](mlir::Value value) { return mapping.lookupOrDefault(value); });
}

} // namespace irscope::iree
