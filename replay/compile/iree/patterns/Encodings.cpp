#include "replay/compile/iree/patterns/Encodings.h"

#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/patterns/Tiling.h"
#include "replay/compile/syntax/Rule.h"

namespace irscope::iree {
namespace {

/// On a dispatch, says why its bindings are not final.
constexpr llvm::StringLiteral unsettledAttribute = "iree.unsettled";

/// A dispatch tensor is spelled as a memref that has its encoding for a memory space.
mlir::Attribute encodingOfBinding(mlir::Type type) {
  const auto memref = dyn_cast<mlir::MemRefType>(type);
  const auto space =
      memref ? llvm::dyn_cast_if_present<mlir::DictionaryAttr>(memref.getMemorySpace()) : nullptr;
  return space ? space.get("encoding") : nullptr;
}

void dropEncoding(Value value) {
  if (auto tensor = dyn_cast<mlir::RankedTensorType>(value.getType());
      tensor && llvm::isa_and_present<mlir::OpaqueAttr>(tensor.getEncoding()))
    value.setType(tensor.dropEncoding());
  else if (encodingOfBinding(value.getType()))
    value.setType(
        mlir::MemRefType::Builder(cast<mlir::MemRefType>(value.getType())).setMemorySpace({}));
}

void markUnsettled(Value binding, llvm::StringRef reason) {
  if (auto function = binding.getParentRegion()->getParentOfType<func::FuncOp>())
    function->setAttr(unsettledAttribute, mlir::StringAttr::get(function.getContext(), reason));
}

/// Replaces the loads and stores of one subspan, which then has the type of the packed tensor.
class TiledBinding {
public:
  TiledBinding(Tiling tiling, SizedType type)
      : tiling_(std::move(tiling)), type_(std::move(type)) {}

  Result<void> pack(mlir::Operation *subspan, Caveats &caveats) {
    Emitter emit(subspan);
    const SizedType packed = tiling_.packedType(emit, type_);
    const size_t count = packed.dynamicSizes().size();
    subspan->setOperands(subspan->getNumOperands() - count, count, packed.dynamicSizes());
    Value binding = subspan->getResult(0);
    binding.setType(packed.memref());
    for (mlir::Operation *user : llvm::to_vector(binding.getUsers()))
      replace(user, TRY(IreeOp::lower(user, caveats, [&](IreeOp &op) { return access(op); })));
    return {};
  }

private:
  Lowered access(IreeOp &op) const {
    if (!syntax::isAmongNames(nameOf(op.operation()),
                              "*.dispatch.tensor.load *.dispatch.tensor.store"))
      return fail(ErrorKind::Unsupported, "its binding has a tiled layout");
    const auto offsets = TRY(op.mixed("offsets"));
    const auto sizes = TRY(op.mixed("sizes"));
    const auto strides = TRY(op.mixed("strides"));
    const Value stored = bufferization::ToTensorOp::create(
        op, memref::getTensorTypeFromMemRefType(op["buffer"].getType()), op["buffer"],
        /*restrict=*/true);
    Value tensor = op["value"];
    if (!tensor)
      return Values{tensor::ExtractSliceOp::create(op, TRY(op.resultType<mlir::RankedTensorType>()),
                                                   tiling_.unpack(op, stored, type_), offsets,
                                                   sizes, strides)};
    // Workgroups that each packed the whole tensor again would undo one another's stores.
    if (op.operation()->getParentOfType<mlir::LoopLikeOpInterface>() ||
        contains(op.operation()->getParentOp(), [](mlir::Operation *other) {
          return nameOf(other) == "hal.interface.workgroup.id";
        }))
      return fail(ErrorKind::Unsupported, "it stores a part of a tensor that has a tiled layout");
    if (tensor.getType() != type_.tensor() || !isWhole(sizes))
      tensor = tensor::InsertSliceOp::create(op, tensor, tiling_.unpack(op, stored, type_), offsets,
                                             sizes, strides);
    materialize(op, tiling_.pack(op, tensor, type_), op["buffer"]);
    return {};
  }

  bool isWhole(llvm::ArrayRef<mlir::OpFoldResult> sizes) const {
    return mlir::isEqualConstantIntOrValueArray(sizes, type_.sizes());
  }

  Tiling tiling_;
  SizedType type_;
};

Result<void> applyToBinding(Value binding, mlir::Attribute encoding, Caveats &caveats) {
  mlir::Operation *source = binding.getDefiningOp();
  const std::string_view name = source ? nameOf(source) : "";
  if (!name.ends_with(".binding.subspan") || !Tiling::isResolved(encoding)) {
    // Each executable is materialized by itself, so another may use the real layout already.
    if (name.starts_with("hal."))
      return fail(ErrorKind::Unsupported, "its encoding does not state a layout");
    markUnsettled(binding, "an encoding that has no layout yet");
    return {};
  }
  const auto memref = cast<mlir::MemRefType>(binding.getType());
  const Tiling tiling = TRY(Tiling::of(encoding, memref.getRank()));
  if (tiling.isRowMajor())
    return {};
  if (tiling.mayPad(memref.getShape()))
    markUnsettled(binding, "padding, which later stages compute on");
  const SizedType type =
      TRY(SizedType::of(memref, TRY(IreeOp::read(source, caveats)).all("result.size")));
  return TiledBinding(tiling, type).pack(source, caveats);
}

} // namespace

Result<void> applyEncodings(mlir::Operation *root, Caveats &caveats) {
  llvm::SmallVector<std::pair<Value, mlir::Attribute>> bindings;
  const auto visit = [&](mlir::ValueRange values) {
    for (const Value value : values) {
      if (const mlir::Attribute encoding = encodingOfBinding(value.getType()))
        bindings.emplace_back(value, encoding);
      dropEncoding(value);
    }
  };
  root->walk([&](mlir::Block *block) {
    visit(block->getArguments());
    for (mlir::Operation &op : *block)
      visit(op.getResults());
  });
  for (func::FuncOp function : findAll<func::FuncOp>(root))
    if (!function.isExternal())
      function.setType(function.getFunctionType().clone(function.front().getArgumentTypes(),
                                                        function.getResultTypes()));
  for (const auto &[binding, encoding] : bindings)
    if (const Result<void> applied = applyToBinding(binding, encoding, caveats); !applied)
      return applied.error().message.starts_with("cannot replay")
                 ? applied
                 : fail(ErrorKind::Unsupported, "cannot replay `{}`: {}",
                        nameOf(binding.getDefiningOp()), applied.error().message);
  return {};
}

Result<void> requireFinalBindings(func::FuncOp dispatch) {
  if (const auto reason = dispatch->getAttrOfType<mlir::StringAttr>(unsettledAttribute))
    return fail(ErrorKind::Unsupported,
                "cannot replay the dispatch alone at this stage, since a binding has {}; --entry "
                "with the program's name runs it",
                reason.str());
  return {};
}

} // namespace irscope::iree
