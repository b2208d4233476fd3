// A dispatch takes pointers to three structures, whose layouts have not changed since 2022: the
// environment, the state of the dispatch, and that of one workgroup.

#include "replay/compile/iree/cpu/CallingConvention.h"

#include "replay/compile/Emitter.h"

namespace irscope::iree {
namespace {

using mlir::Value;
using Values = llvm::SmallVector<Value>;

/// The environment starts with the executable's constants and three tables of imports.
constexpr int64_t environmentPointers = 4;
constexpr int64_t processorDataWords = 8;
constexpr int64_t bindingLengthsField = 11;
constexpr unsigned stackAlignmentBytes = 64;

/// The field of the runtime's structures that `read` takes and that a replay leaves null.
std::string_view missingField(LLVM::ExtractValueOp read) {
  const auto type = dyn_cast<LLVM::LLVMStructType>(read.getContainer().getType());
  const llvm::StringRef name = type && type.isIdentified() ? type.getName() : "";
  const int64_t field = read.getPosition().front();
  if (name.starts_with("iree_hal_executable_environment") && field < environmentPointers)
    return field == 0 ? "the executable's constants" : "imported functions";
  if (name.starts_with("iree_hal_executable_dispatch_state") && field == bindingLengthsField)
    return "the lengths of its bindings";
  return {};
}

Result<void> checkNeeds(LLVM::LLVMFuncOp dispatch) {
  mlir::Operation *module = dispatch->getParentOp();
  for (LLVM::GlobalOp global : findAll<LLVM::GlobalOp>(module))
    if (llvm::StringRef name = global.getName(); name.consume_front("__import_ordinal_"))
      return fail(ErrorKind::Unsupported,
                  "cannot replay a call of @{}, which IREE's runtime imports", name.str());
  for (const LLVM::ExtractValueOp read : findAll<LLVM::ExtractValueOp>(module))
    if (const std::string_view field = missingField(read); !field.empty())
      return fail(ErrorKind::Unsupported,
                  "cannot replay `llvm.func`: it asks IREE's runtime for {}", field);
  const LLVM::LLVMFunctionType type = dispatch.getFunctionType();
  if (type.getNumParams() != 3 || !type.getReturnType().isInteger(32) ||
      !llvm::all_of(type.getParams(), llvm::IsaPred<LLVM::LLVMPointerType>))
    return fail(ErrorKind::Unsupported,
                "cannot replay `llvm.func`: a dispatch for a CPU takes three pointers and gives a "
                "status, and @{} does not",
                dispatch.getName().str());
  return {};
}

class CallerBuilder {
public:
  explicit CallerBuilder(LLVM::LLVMFuncOp dispatch)
      : dispatch_(dispatch), emit_(dispatch),
        pointer_(LLVM::LLVMPointerType::get(dispatch.getContext())) {}

  LLVM::LLVMFuncOp build(const CpuArguments &arguments) {
    llvm::SmallVector<mlir::Type> types(arguments.bindings, pointer_);
    types.append(arguments.constants, emit_.getI32Type());
    auto caller = LLVM::LLVMFuncOp::create(
        emit_, dispatch_.getName().str() + "_workgroup",
        LLVM::LLVMFunctionType::get(emit_.getType<LLVM::LLVMVoidType>(), types));
    mlir::Block *entry = caller.addEntryBlock(emit_);
    emit_.setInsertionPointToStart(entry);

    const mlir::ValueRange given = entry->getArguments();
    const Values structures{
        environment(),
        dispatchState(given.take_front(arguments.bindings), given.drop_front(arguments.bindings)),
        workgroupState(arguments.localMemoryBytes)};
    trapUnlessZero(LLVM::CallOp::create(emit_, dispatch_, structures).getResult());
    return caller;
  }

private:
  /// Its processor has no optional feature.
  Value environment() {
    Values fields(environmentPointers, null());
    fields.append(processorDataWords, number(0, 64));
    return onStack(fields);
  }

  Value dispatchState(mlir::ValueRange bindings, mlir::ValueRange constants) {
    Values fields{number(1, 32), number(1, 32), number(1, 16), number(std::ssize(constants), 16)};
    fields.append(readGrid("nctaid"));
    // The first is how many workgroups may run at once.
    fields.append({number(1, 8), number(std::ssize(bindings), 8), onStack(constants),
                   onStack(bindings), null()});
    return onStack(fields);
  }

  Value workgroupState(int64_t localMemoryBytes) {
    Values fields = readGrid("ctaid");
    // A reserved field, and the number of the processor.
    fields.append({number(0, 16), number(0, 32), allocate(emit_.getI8Type(), localMemoryBytes),
                   number(localMemoryBytes, 32)});
    return onStack(fields);
  }

  /// The structures keep z in 16 bits, as CUDA's grids do.
  Values readGrid(std::string_view specialRegister) {
    Values axes;
    for (const char axis : {'x', 'y', 'z'})
      axes.push_back(LLVM::CallIntrinsicOp::create(
                         emit_, emit_.getI32Type(),
                         emit_.getStringAttr(
                             fmt::format("llvm.nvvm.read.ptx.sreg.{}.{}", specialRegister, axis)),
                         mlir::ValueRange())
                         .getResults());
    axes.back() = LLVM::TruncOp::create(emit_, emit_.getI16Type(), axes.back());
    return axes;
  }

  void trapUnlessZero(Value status) {
    const Value isGood =
        LLVM::ICmpOp::create(emit_, LLVM::ICmpPredicate::eq, status, number(0, 32));
    mlir::Block *test = emit_.getInsertionBlock();
    mlir::Block *good = emit_.createBlock(test->getParent(), test->getParent()->end());
    LLVM::ReturnOp::create(emit_, mlir::ValueRange());
    mlir::Block *bad = emit_.createBlock(test->getParent(), test->getParent()->end());
    LLVM::Trap::create(emit_);
    LLVM::UnreachableOp::create(emit_);
    emit_.setInsertionPointToEnd(test);
    LLVM::CondBrOp::create(emit_, isGood, good, bad);
  }

  /// Gives the address of a structure of `fields`, which for fields of one type is an array.
  Value onStack(mlir::ValueRange fields) {
    if (fields.empty())
      return null();
    const auto type =
        LLVM::LLVMStructType::getLiteral(emit_.getContext(), llvm::to_vector(fields.getTypes()));
    Value structure = LLVM::PoisonOp::create(emit_, type);
    for (const auto [place, field] : llvm::enumerate(fields))
      structure = LLVM::InsertValueOp::create(emit_, structure, field,
                                              llvm::ArrayRef{static_cast<int64_t>(place)});
    const Value address = allocate(type, 1);
    LLVM::StoreOp::create(emit_, structure, address);
    return address;
  }

  Value allocate(mlir::Type type, int64_t count) {
    if (count == 0)
      return null();
    return LLVM::AllocaOp::create(emit_, pointer_, type, number(count, 64), stackAlignmentBytes);
  }

  Value number(int64_t value, unsigned bits) {
    return LLVM::ConstantOp::create(emit_, emit_.getIntegerType(bits),
                                    llvm::APInt(64, value).trunc(bits));
  }

  Value null() { return LLVM::ZeroOp::create(emit_, pointer_); }

  LLVM::LLVMFuncOp dispatch_;
  Emitter emit_;
  mlir::Type pointer_;
};

} // namespace

Result<LLVM::LLVMFuncOp> addCpuCaller(LLVM::LLVMFuncOp dispatch, const CpuArguments &arguments) {
  TRY(checkNeeds(dispatch));
  return CallerBuilder(dispatch).build(arguments);
}

} // namespace irscope::iree
