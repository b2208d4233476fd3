#include "replay/compile/probes/MlirProbes.h"

#include "replay/compile/Emitter.h"
#include "replay/compile/Locations.h"
#include "replay/compile/MlirOperations.h"
#include "replay/compile/ProbeOp.h"
#include "replay/compile/probes/LlvmProbes.h"
#include "replay/compile/probes/ProbeScope.h"

#include <mlir/Interfaces/SideEffectInterfaces.h>
#include <mlir/Support/DebugStringHelper.h>

namespace irscope {
namespace {

using mlir::Operation;
using mlir::Type;
using mlir::Value;

/// Adds the dimensions of `type` to `shape`, and gives the type of its elements.
Type unwrap(Type type, std::vector<int64_t> &shape) {
  if (const auto shaped = dyn_cast<mlir::ShapedType>(type); shaped && shaped.hasRank()) {
    for (const int64_t size : shaped.getShape())
      shape.push_back(mlir::ShapedType::isDynamic(size) ? dynamicSize : size);
    return unwrap(shaped.getElementType(), shape);
  }
  const auto complex = dyn_cast<mlir::ComplexType>(type);
  const llvm::SmallVector<Type> members =
      complex ? llvm::SmallVector<Type>(2, complex.getElementType()) : membersOf(type);
  if (members.empty() || !llvm::all_equal(members))
    return type;
  shape.push_back(std::ssize(members));
  return unwrap(members.front(), shape);
}

/// Whether the elements lie in memory as those of an array do, with at most one more dimension.
bool isPlainInMemory(mlir::ShapedType type, const ProbeSite &site, Type element) {
  auto memory = dyn_cast<mlir::MemRefType>(type);
  const size_t inner = site.shape.size() - type.getRank();
  return (!memory || memory.isStrided()) && !site.isPointer &&
         (inner == 0 || (inner == 1 && llvm::isPowerOf2_64(site.shape.back()))) &&
         (element.isIndex() || (element.isInteger(1) && inner == 0) ||
          element.getIntOrFloatBitWidth() == 8 * sizeInBytes(site.type));
}

ProbeSite describe(Type type, ProbeSite site) {
  site.shape.clear();
  const Type element = unwrap(type, site.shape);
  const auto integer = dyn_cast<mlir::IntegerType>(element);
  site.isPointer = isa<LLVM::LLVMPointerType>(element);
  const std::optional<ElementType> known =
      site.isPointer ? ElementType::I64
      : integer      ? integerTypeFor(integer.getWidth(), integer.isUnsigned())
                     : parseArrayElementType(mlir::debugString(element));
  site.type = known.value_or(site.type);
  const bool inMemory = isa<mlir::TensorType, mlir::BaseMemRefType>(type);
  site.form = inMemory ? ProbeForm::Memory : ProbeForm::Registers;
  const auto vector = dyn_cast<mlir::VectorType>(type);
  if (!known || (vector && vector.isScalable()) ||
      (inMemory && !isPlainInMemory(cast<mlir::ShapedType>(type), site, element)))
    site.refusal = fmt::format("irscope cannot show a value of {:.120}", mlir::debugString(type));
  return site;
}

/// Null for an operation that stores no single value. It goes by name, since IREE's operations are
/// unknown to MLIR.
Value storedBy(Operation *op) {
  const llvm::StringRef name = op->getName().getStringRef();
  const auto isIn = [&](llvm::StringRef word) { return name.contains(word); };
  if (op->getNumOperands() == 0 ||
      std::ranges::none_of(std::array{"store", "write", "scatter", "insert_slice", "materialize"},
                           isIn))
    return nullptr;
  if (!isBuffer(op->getOperand(0)))
    return op->getOperand(0);
  return isInDialect(op, "vector") ? op->getOperands().back() : nullptr;
}

class Prober {
public:
  Prober(ProbeScope &scope, Operation *op, uint32_t line)
      : scope_(scope), op_(op), line_(line), emit_(op) {
    // These two regions hold nothing but their own kind of operation.
    if (llvm::isa_and_present<vector::MaskOp, scf::InParallelOp>(op->getParentOp()))
      emit_.setInsertionPoint(op->getParentOp());
  }

  void count() {
    if (!canHoldProbes())
      return;
    const bool isFirst = op_->getBlock()->isEntryBlock() && !op_->getPrevNode();
    add({.role = ProbeRole::Counter,
         .startsFunction = isFirst && isa<mlir::FunctionOpInterface>(op_->getParentOp())},
        nullptr);
  }

  void probeArguments() {
    if (!canHoldProbes())
      return refuse("it is not part of code that runs by itself");
    probeArgumentsOf(*op_->getBlock());
  }

  void probeOperation() {
    if (!canHoldProbes())
      return refuse(fmt::format("`{}` is not part of code that runs by itself", name()));
    Operation *whole = &*emit_.getInsertionPoint();
    if (op_->getNumResults() != 0) {
      emit_.setInsertionPointAfter(whole);
      probeAll(whole->getResults(), ProbeRole::Result);
    } else if (const Value stored = storedBy(op_)) {
      probeAll(stored, ProbeRole::Stored);
    } else if (const auto written = buffersWritten(); !written.empty()) {
      emit_.setInsertionPointAfter(whole);
      probeAll(written, ProbeRole::Written);
    } else if (!isa<mlir::LoopLikeOpInterface>(op_)) {
      probeAll(op_->getOperands(), ProbeRole::Operand);
    }
    if (isa<mlir::LoopLikeOpInterface>(op_))
      probeArgumentsOf(op_->getRegion(0).front());
    if (!hasSite_)
      refuse(fmt::format("`{}` has no value", name()));
  }

private:
  std::string_view name() const { return op_->getName().getStringRef(); }

  bool canHoldProbes() const {
    Operation *parent = op_->getParentOp();
    // The body of an atomic update must have no effects, and a global's is only a constant.
    return parent && !parent->hasTrait<mlir::OpTrait::SymbolTable>() &&
           !op_->getParentOfType<memref::GenericAtomicRMWOp>() &&
           !op_->getParentOfType<LLVM::GlobalOp>();
  }

  /// Of an operation that does not say which it writes, such as a call, all of its buffers.
  llvm::SmallVector<Value> buffersWritten() const {
    if (op_->hasTrait<mlir::OpTrait::IsTerminator>())
      return {};
    return llvm::filter_to_vector(llvm::SmallVector<Value>(op_->getOperands()), [&](Value operand) {
      return isBuffer(operand) && (!isa<mlir::MemoryEffectOpInterface>(op_) ||
                                   mlir::hasEffect<mlir::MemoryEffects::Write>(op_, operand));
    });
  }

  void probeArgumentsOf(mlir::Block &block) {
    emit_.setInsertionPointToStart(&block);
    probeAll(block.getArguments(), ProbeRole::Argument);
  }

  void probeAll(mlir::ValueRange values, ProbeRole role) {
    for (const auto [number, value] : llvm::enumerate(values))
      probe(value, {.role = role, .number = static_cast<uint32_t>(number)});
  }

  void probe(Value value, ProbeSite site) {
    std::vector<int64_t> shape;
    const size_t members = membersOf(value.getType()).size();
    if (members == 0 || membersOf(unwrap(value.getType(), shape)).empty())
      return add(describe(value.getType(), std::move(site)), value);
    const std::string whole = site.member;
    for (const int64_t index : llvm::seq<int64_t>(static_cast<int64_t>(members))) {
      site.member = fmt::format("{}.{}", whole, index);
      probe(LLVM::ExtractValueOp::create(emit_, value, index), site);
    }
  }

  void refuse(std::string reason) { add({.refusal = std::move(reason)}, nullptr); }

  void add(ProbeSite site, Value value) {
    hasSite_ = true;
    site.line = line_;
    if (const uint32_t number = scope_.add(site); site.refusal.empty())
      makeProbe(emit_, number, value);
  }

  ProbeScope &scope_;
  Operation *op_;
  uint32_t line_;
  Emitter emit_;
  bool hasSite_ = false;
};

/// The outermost operations of each line, in their order. A rewrite may have made several of one.
std::map<uint32_t, std::vector<Operation *>> operationsByLine(Operation *module) {
  std::map<uint32_t, std::vector<Operation *>> found;
  module->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
    const uint32_t line = stageLineOf(op->getLoc());
    if (line == 0 || op == module)
      return;
    std::vector<Operation *> &same = found[line];
    if (same.empty() || !same.back()->isAncestor(op))
      same.push_back(op);
  });
  return found;
}

void addRequested(ProbeScope &scope, Operation *module) {
  std::map<uint32_t, std::vector<Operation *>> byLine = operationsByLine(module);
  for (const auto &[kind, line] : scope.takeRequests()) {
    const std::vector<Operation *> &operations = byLine[line];
    if (operations.empty())
      continue;
    scope.tookLastOfSeveral = kind == ProbeRequest::Kind::Operation && operations.size() > 1;
    if (kind == ProbeRequest::Kind::Counter)
      Prober(scope, operations.front(), line).count();
    else if (kind == ProbeRequest::Kind::Arguments)
      Prober(scope, operations.front(), line).probeArguments();
    else
      Prober(scope, operations.back(), line).probeOperation();
  }
}

/// What a lowering has made of `value`, behind the casts that lead back to its old type; else null.
Value loweredFormOf(Value value) {
  while (!LLVM::isCompatibleType(value.getType())) {
    auto cast = value.getDefiningOp<mlir::UnrealizedConversionCastOp>();
    if (!cast || cast->getNumOperands() != 1)
      return nullptr;
    value = cast->getOperand(0);
  }
  return value;
}

bool fits(const ProbeSite &site, Value value) {
  const ProbeSite now = describe(value.getType(), site);
  return now.refusal.empty() && now.form == site.form && now.shape.size() == site.shape.size() &&
         sizeInBytes(now.type) == sizeInBytes(site.type) && loweredFormOf(value);
}

} // namespace

void addProbes(Operation *module) {
  if (ProbeScope *scope = ProbeScope::current(); scope && !scope->areAdded)
    addRequested(*scope, module);
}

void addProbesBeforeRewriting(Operation *module) {
  if (ProbeScope *scope = ProbeScope::current()) {
    addRequested(*scope, module);
    scope->areAdded = true;
  }
}

void lowerProbes(Operation *module) {
  ProbeScope *scope = ProbeScope::current();
  if (!scope)
    return;
  size_t calls = 0;
  for (Operation *probe : llvm::filter_to_vector(findAll<Operation *>(module), isProbe)) {
    ProbeSite *site = scope->find(siteOf(probe));
    if (site && probe->getNumOperands() != 0 && !fits(*site, probe->getOperand(0))) {
      site->refusal = "the replay holds the value in another form";
    } else if (site) {
      const auto operands = llvm::map_to_vector(probe->getOperands(), loweredFormOf);
      Emitter emit(probe);
      auto top = mlir::OpBuilder::atBlockBegin(&module->getRegion(0).front());
      const auto callee = LLVM::LLVMFuncOp::create(
          top, probe->getLoc(), fmt::format("{}{}.{}", probePrefix, siteOf(probe), calls++),
          LLVM::LLVMFunctionType::get(emit.getType<LLVM::LLVMVoidType>(),
                                      llvm::to_vector(mlir::ValueRange(operands).getTypes())));
      LLVM::CallOp::create(emit, callee, operands);
    }
    probe->erase();
  }
}

} // namespace irscope
