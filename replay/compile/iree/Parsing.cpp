#include "replay/compile/iree/Parsing.h"

#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/PushConstants.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/patterns/Encodings.h"
#include "replay/compile/iree/patterns/Patterns.h"
#include "replay/compile/probes/MlirProbes.h"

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
  for (mlir::OpResult result : op->getResults()) {
    const unsigned number = result.getResultNumber();
    if (!llvm::isa<mlir::MemRefType>(result.getType()))
      continue;
    if (auto branch = dyn_cast<scf::IfOp>(op)) {
      const mlir::Value yielded = branch.thenYield().getResults()[number];
      if (yielded == branch.elseYield().getResults()[number])
        result.replaceAllUsesWith(yielded);
    } else if (auto loop = dyn_cast<scf::ForOp>(op);
               loop && loop.getYieldedValues()[number] == loop.getRegionIterArg(number)) {
      const mlir::Value initial = loop.getInitArgs()[number];
      loop.getRegionIterArg(number).replaceAllUsesWith(initial);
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
    if (auto store = dyn_cast<bufferization::MaterializeInDestinationOp>(op))
      written.insert(sourceOf(store.getDest()));
    else if (!isInDialect(op, "bufferization"))
      written.insert_range(llvm::map_range(buffersWrittenBy(op), sourceOf));
  });
  for (bufferization::AllocTensorOp op : findAll<bufferization::AllocTensorOp>(root)) {
    if (op->removeAttr(snapshotAttribute) && llvm::none_of(written, [&](mlir::Value buffer) {
          return isSameBinding(buffer, sourceOf(op.getCopy()));
        }))
      replace(op, op.getCopy());
  }
}

/// Whether `insertion` replaces a slice that was taken from the same place.
bool putsBack(tensor::InsertSliceOp insertion) {
  return llvm::any_of(insertion.getDest().getUsers(), [&](mlir::Operation *user) {
    auto slice = dyn_cast<tensor::ExtractSliceOp>(user);
    return slice && slice.isSameAs(insertion, mlir::isEqualConstantIntOrValue);
  });
}

/// Whether `tensor` is an `scf.forall`'s shared output or a part of one, with no other reader.
bool isSharedOutput(mlir::Value tensor) {
  if (llvm::count_if(tensor.getUses(), [](mlir::OpOperand &use) {
        if (auto slice = dyn_cast<tensor::InsertSliceOp>(use.getOwner()); slice && putsBack(slice))
          return &use == &slice.getSourceMutable();
        auto insertion = dyn_cast<tensor::ParallelInsertSliceOp>(use.getOwner());
        return insertion ? &use == &insertion.getSourceMutable()
                         : !isa<tensor::DimOp>(use.getOwner());
      }) > 1)
    return false;
  const auto argument = dyn_cast<mlir::BlockArgument>(tensor);
  if (!argument) {
    auto slice = tensor.getDefiningOp<tensor::ExtractSliceOp>();
    return slice && isSharedOutput(slice.getSource());
  }
  mlir::Operation *parent = argument.getOwner()->getParentOp();
  if (auto loop = dyn_cast<scf::ForOp>(parent))
    return isSharedOutput(loop.getTiedLoopInit(argument)->get());
  return isa<scf::ForallOp>(parent);
}

/// With a copy for each thread or workgroup, the last to hand its own back would undo the others.
Result<void> writeSharedOutputsInPlace(mlir::Operation *root) {
  for (bufferization::AllocTensorOp op : findAll<bufferization::AllocTensorOp>(root)) {
    if (!op->removeAttr(sharedOutputAttribute))
      continue;
    if (isSharedOutput(op.getCopy())) {
      replace(op, op.getCopy());
      continue;
    }
    const auto function = op->getParentOfType<func::FuncOp>();
    if (op->getParentOfType<scf::ForallOp>() ||
        contains<gpu::BlockIdOp, gpu::ThreadIdOp>(function ? function : root))
      return fail(
          ErrorKind::Unsupported,
          "cannot replay `iree_linalg_ext.scatter` or `map_store`: each workgroup or thread "
          "hands back a whole tensor, of which it wrote a part; try a stage after "
          "bufferization");
  }
  return {};
}

/// A part of a buffer that has the shape of the whole is the whole.
bool copiesOntoItself(memref::CopyOp copy) {
  const auto uncast = [](mlir::Value buffer) {
    while (auto conversion = buffer.getDefiningOp<memref::CastOp>())
      buffer = conversion.getSource();
    return buffer;
  };
  const mlir::Value source = uncast(copy.getSource());
  const mlir::Value target = uncast(copy.getTarget());
  auto view = target.getDefiningOp<memref::SubViewOp>();
  return source == target ||
         (view && uncast(view.getSource()) == source &&
          llvm::all_of(view.getStaticOffsets(), [](int64_t offset) { return offset == 0; }));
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

Result<Module> parseRewritten(MlirSession &session, std::string_view text, Caveats &caveats) {
  session.context().allowUnregisteredDialects();
  Module module = TRY(session.parse(text));
  restoreResourceNames(*module, text);
  TRY(applyEncodings(*module, caveats));
  addProbesBeforeRewriting(*module);
  TRY(applyPatterns(*module, caveats));
  TRY(session.verify(*module));
  for (scf::ExecuteRegionOp scope : findAll<scf::ExecuteRegionOp>(*module)) {
    if (scope->hasAttr(scopeAttribute) && scope.getRegion().hasOneBlock())
      replace(scope, inlineBlock(scope.getRegion().front(), {}, scope));
  }
  eraseHints(*module);
  eraseNeedlessSnapshots(*module);
  TRY(writeSharedOutputsInPlace(*module));
  return module;
}

void eraseHints(mlir::Operation *root) {
  root->walk([](mlir::Operation *op) {
    if (isIrees(op))
      return;
    for (const mlir::NamedAttribute attribute : llvm::to_vector(op->getDiscardableAttrs())) {
      if (isOpaque(attribute.getValue()))
        op->removeDiscardableAttr(attribute.getName());
    }
    bypassUnchangedBuffers(op);
    if (auto assumption = dyn_cast<memref::AssumeAlignmentOp>(op))
      replace(op, assumption.getMemref());
  });
  root->walk([](mlir::Operation *op) {
    const auto copy = dyn_cast<memref::CopyOp>(op);
    if (isa<memref::DeallocOp>(op) || (copy && copiesOntoItself(copy)))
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
