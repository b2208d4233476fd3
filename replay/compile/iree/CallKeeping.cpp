#include "replay/compile/iree/CallKeeping.h"

#include "replay/compile/Emitter.h"
#include "replay/compile/iree/DispatchArguments.h"
#include "replay/compile/iree/DispatchModule.h"

namespace irscope::iree {
namespace {

void callRuntime(Emitter &emit, mlir::ModuleOp module, std::string_view name,
                 mlir::ValueRange arguments) {
  auto callee = module.lookupSymbol<func::FuncOp>(name);
  if (!callee) {
    callee = func::FuncOp::create(emit.getLoc(), name, emit.getFunctionType(arguments, {}));
    callee.setPrivate();
    module.push_back(callee);
  }
  func::CallOp::create(emit, callee, arguments);
}

} // namespace

void keepCall(mlir::Operation *op, const std::string &callee,
              const std::vector<mlir::Value> &bindings, const std::vector<mlir::Value> &scalars) {
  Emitter emit(op);
  constexpr int64_t dynamic = mlir::ShapedType::kDynamic;
  const auto bytes = mlir::MemRefType::get(
      {dynamic}, emit.getI8Type(), mlir::StridedLayoutAttr::get(emit.getContext(), dynamic, {1}));
  const auto isBytes = [&](mlir::Value binding) {
    return memref::CastOp::areCastCompatible(binding.getType(), bytes);
  };
  const auto isWord = [](mlir::Value scalar) { return scalar.getType().isInteger(32); };
  if (!llvm::all_of(bindings, isBytes) || !llvm::all_of(scalars, isWord))
    return;

  const auto module = op->getParentOfType<mlir::ModuleOp>();
  // Most calls of a deep model repeat an earlier one of their block, and need no code.
  const std::string mark = "irscope.kept." + callee;
  if (mlir::Operation *parent = op->getParentOp();
      llvm::isa<func::FuncOp>(parent) && op->getBlock()->isEntryBlock()) {
    if (parent->hasAttr(mark))
      return;
    parent->setAttr(mark, emit.getUnitAttr());
  }
  for (const char letter : callee)
    callRuntime(emit, module, keepLetterName, emit.i32(letter));
  for (const mlir::Value binding : bindings)
    callRuntime(emit, module, keepBindingName, emit.fold<memref::CastOp>(bytes, binding));
  for (const mlir::Value scalar : scalars)
    callRuntime(emit, module, keepScalarName, scalar);
  callRuntime(emit, module, keepCallName, {});
}

Result<CallLayout> layOutCall(std::string_view text, const KeptCall &call) {
  const StageTokens stage = TRY(StageTokens::read(text));
  const std::optional<Dispatch> dispatch = findDispatch(stage, call.callee);
  if (!dispatch)
    return fail(ErrorKind::Unsupported, "the stage has no dispatch @{}", call.callee);
  MlirSession session;
  CallLayout layout{TRY(readSignature(session, stage, *dispatch, call.scalars))};
  for (const Parameter &binding :
       std::span(layout.signature.arguments).first(countBindings(layout.signature)))
    layout.byteOffsets.push_back(firstByteOf(binding));
  return layout;
}

} // namespace irscope::iree
