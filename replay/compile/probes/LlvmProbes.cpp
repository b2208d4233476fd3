#include "replay/compile/probes/LlvmProbes.h"

#include "replay/compile/ElementTypes.h"
#include "replay/compile/Locations.h"
#include "replay/compile/instrument/PseudoBuilder.h"
#include "replay/compile/probes/ProbeScope.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Type;
using llvm::Value;

/// Zero for a scalar.
uint64_t countMembers(Type *type) {
  if (const auto *vector = dyn_cast<llvm::FixedVectorType>(type))
    return vector->getNumElements();
  if (type->isArrayTy())
    return type->getArrayNumElements();
  return type->isStructTy() ? type->getStructNumElements() : 0;
}

Value *memberOf(PseudoBuilder &builder, Value *whole, unsigned index) {
  return whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, index)
                                        : builder.CreateExtractValue(whole, index);
}

Value *asWord(PseudoBuilder &builder, Value *scalar, bool isUnsigned = false) {
  Type *type = scalar->getType();
  if (isa<llvm::UndefValue>(scalar))
    return builder.getInt64(0);
  if (type->isPointerTy())
    return builder.CreatePtrToInt(builder.CreateAddrSpaceCast(scalar, builder.getPtrTy()),
                                  builder.getInt64Ty());
  return builder.CreateIntCast(
      builder.CreateBitCast(scalar, builder.getIntNTy(type->getScalarSizeInBits())),
      builder.getInt64Ty(), /*isSigned=*/type->isIntegerTy() && !isUnsigned);
}

void emitElements(PseudoBuilder &builder, Value *site, Value *value, bool isUnsigned,
                  uint32_t &position) {
  const uint64_t members = countMembers(value->getType());
  for (unsigned index = 0; index < members; ++index)
    emitElements(builder, site, memberOf(builder, value, index), isUnsigned, position);
  if (members == 0 && !value->getType()->isAggregateType())
    builder.pseudo("probe.element", {},
                   {site, builder.getInt32(position++), asWord(builder, value, isUnsigned)});
}

/// The site's last dimension may be that of an element, which the descriptor lacks.
void emitView(PseudoBuilder &builder, Value *number, const ProbeSite &site, Value *descriptor) {
  const auto field = [&](llvm::ArrayRef<unsigned> path) {
    return asWord(builder, builder.CreateExtractValue(descriptor, path));
  };
  Type *type = descriptor->getType();
  const uint64_t rank = countMembers(type) > 3 ? countMembers(type->getStructElementType(3)) : 0;
  Value *width = builder.getInt64(site.shape.size() > rank ? site.shape.back() : 1);
  for (unsigned axis = 0; axis < rank; ++axis)
    builder.pseudo("probe.dimension", {},
                   {number, field({3, axis}), builder.CreateMul(field({4, axis}), width)});
  if (site.shape.size() > rank)
    builder.pseudo("probe.dimension", {}, {number, width, builder.getInt64(1)});
  Value *stride = builder.CreateMul(width, builder.getInt64(sizeInBytes(site.type)));
  builder.pseudo("probe.view", {},
                 {number, builder.CreateAdd(field({1}), builder.CreateMul(field({2}), stride))});
}

void emitProbe(PseudoBuilder &builder, uint32_t number, const ProbeSite &site, Value *value) {
  Value *literal = builder.getInt32(number);
  builder.pseudo(value ? "probe.start" : "probe.count", {}, {literal});
  uint32_t position = 0;
  if (value && site.form == ProbeForm::Memory)
    emitView(builder, literal, site, value);
  else if (value)
    emitElements(builder, literal, value, !isSigned(site.type), position);
}

class Prober {
public:
  Prober(ProbeScope &scope, Instruction &instruction, uint32_t line)
      : scope_(scope), instruction_(instruction), line_(line), builder_(instruction.getContext()) {}

  void count() {
    if (moveBefore(instruction_))
      add({.role = ProbeRole::Counter,
           .startsFunction = &instruction_ == &instruction_.getFunction()->front().front()},
          nullptr);
  }

  void probeArguments() {
    moveBefore(instruction_);
    for (llvm::Argument &argument : instruction_.getFunction()->args())
      probe(&argument, {.role = ProbeRole::Argument, .number = argument.getArgNo()});
  }

  void probeOperation() {
    if (!instruction_.getType()->isVoidTy()) {
      const std::optional<llvm::BasicBlock::iterator> after =
          instruction_.getInsertionPointAfterDef();
      if (!after || (instruction_.isTerminator() && !(*after)->getParent()->getSinglePredecessor()))
        return add({.refusal = "it reaches its block along with other values"}, nullptr);
      builder_.SetInsertPoint(*after);
      return probe(&instruction_, {});
    }
    moveBefore(instruction_);
    const auto *call = dyn_cast<llvm::CallBase>(&instruction_);
    const bool stores =
        isa<llvm::StoreInst>(instruction_) ||
        (call && llvm::is_contained({llvm::Intrinsic::masked_store, llvm::Intrinsic::masked_scatter,
                                     llvm::Intrinsic::masked_compressstore},
                                    call->getIntrinsicID()));
    std::vector<Value *> operands;
    for (Value *operand : call ? call->args() : instruction_.operands())
      if (!isa<llvm::BasicBlock, llvm::MetadataAsValue>(operand))
        operands.push_back(operand);
    if (stores || isa<llvm::SwitchInst>(instruction_))
      operands.resize(1);
    for (const auto [number, operand] : llvm::enumerate(operands))
      probe(operand, {.role = stores ? ProbeRole::Stored : ProbeRole::Operand,
                      .number = static_cast<uint32_t>(number)});
    if (operands.empty())
      add({.refusal = fmt::format("`{}` has no value", instruction_.getOpcodeName())}, nullptr);
  }

private:
  /// Nothing may stand before a phi or a landing pad.
  bool moveBefore(Instruction &place) {
    const bool isFixed = isa<llvm::PHINode>(place) || place.isEHPad();
    const auto at = isFixed ? place.getParent()->getFirstInsertionPt() : place.getIterator();
    if (at == place.getParent()->end())
      return false;
    builder_.SetInsertPoint(at);
    return true;
  }

  void add(ProbeSite site, Value *value) {
    site.line = line_;
    const uint32_t number = scope_.add(site);
    if (site.refusal.empty())
      emitProbe(builder_, number, site, value);
  }

  void probe(Value *value, ProbeSite site) {
    Type *element = value->getType();
    std::vector<int64_t> shape;
    for (; countMembers(element) != 0 && llvm::all_equal(element->subtypes());
         element = element->getContainedType(0))
      shape.push_back(static_cast<int64_t>(countMembers(element)));
    if (countMembers(element) != 0) {
      const std::string whole = site.member;
      for (unsigned index = 0; index < countMembers(value->getType()); ++index) {
        site.member = fmt::format("{}.{}", whole, index);
        probe(memberOf(builder_, value, index), site);
      }
      return;
    }
    const std::optional<ElementType> type = element->isPointerTy() ? ElementType::I64
                                            : element->isIntegerTy()
                                                ? integerTypeFor(element->getIntegerBitWidth())
                                                : elementTypeOf(*element);
    site.shape = std::move(shape);
    site.isPointer = element->isPointerTy();
    site.type = type.value_or(site.type);
    if (!type)
      llvm::raw_string_ostream(site.refusal) << "irscope cannot show a value of " << *element;
    add(std::move(site), value);
  }

  ProbeScope &scope_;
  Instruction &instruction_;
  uint32_t line_;
  PseudoBuilder builder_;
};

} // namespace

void addProbes(llvm::Module &module) {
  ProbeScope *scope = ProbeScope::current();
  if (!scope)
    return;
  // The parser makes several instructions of an outdated intrinsic.
  llvm::DenseMap<uint32_t, std::pair<Instruction *, Instruction *>> byLine;
  for (llvm::Function &function : module)
    for (Instruction &instruction : llvm::instructions(function))
      byLine.try_emplace(stageLineOf(instruction), &instruction, nullptr).first->second.second =
          &instruction;

  std::vector<ProbeRequest> requests = scope->takeRequests();
  // A counter of a phi goes to the top of its block, and so before those that are there already.
  std::ranges::sort(requests, std::greater(), &ProbeRequest::line);
  for (const auto &[kind, line] : requests) {
    const auto [first, last] = byLine.lookup(line);
    if (!first || line == 0)
      continue;
    if (kind == ProbeRequest::Kind::Counter)
      Prober(*scope, *first, line).count();
    else if (kind == ProbeRequest::Kind::Operation)
      Prober(*scope, *last, line).probeOperation();
    else if (first->getParent()->isEntryBlock())
      Prober(*scope, *first, line).probeArguments();
  }
}

void lowerProbeCalls(llvm::Module &module) {
  ProbeScope *scope = ProbeScope::current();
  for (llvm::Function &function : llvm::make_early_inc_range(module)) {
    llvm::StringRef name = function.getName();
    uint32_t number = 0;
    if (!scope || !name.consume_front(probePrefix) || name.consumeInteger(10, number) ||
        !scope->find(number))
      continue;
    PseudoBuilder builder(module.getContext());
    for (llvm::User *user : llvm::make_early_inc_range(function.users())) {
      auto *call = llvm::cast<llvm::CallInst>(user);
      builder.SetInsertPoint(call);
      emitProbe(builder, number, *scope->find(number),
                call->arg_empty() ? nullptr : call->getArgOperand(0));
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

} // namespace irscope
