#include "replay/compile/instrument/Tapper.h"

#include "replay/compile/Locations.h"
#include "replay/compile/instrument/PseudoBuilder.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <atomic>

namespace irscope {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;

constexpr unsigned widestVector = 64;

/// The modules of a bundle are tapped one by one.
std::atomic<uint32_t> lastNumber = 0;

/// 0 for a value that takes no tap.
unsigned elementCountOf(const Value *value) {
  const llvm::Type *type = value->getType();
  const auto *vector = dyn_cast<llvm::FixedVectorType>(type);
  const unsigned count = vector != nullptr ? vector->getNumElements() : 1;
  const auto *argument = dyn_cast<llvm::Argument>(value);
  // Later steps must still see which variable or string a pointer is.
  if (type->isPtrOrPtrVectorTy())
    return isa<llvm::Constant, llvm::AllocaInst>(value) || (argument && argument->hasByValAttr()) ||
                   count > widestVector
               ? 0
               : count;
  return (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()) && !type->isScalableTy() &&
                 type->getScalarSizeInBits() <= 64 && count <= widestVector &&
                 !isa<llvm::UndefValue, llvm::ConstantExpr>(value)
             ? count
             : 0;
}

std::string operationOf(const Instruction &instruction) {
  if (const auto *comparison = dyn_cast<llvm::CmpInst>(&instruction))
    return fmt::format("{} {}", instruction.getOpcodeName(),
                       llvm::CmpInst::getPredicateName(comparison->getPredicate()).str());
  if (const auto *call = dyn_cast<llvm::IntrinsicInst>(&instruction))
    return llvm::Intrinsic::getBaseName(call->getIntrinsicID()).drop_front(5).str();
  return instruction.getOpcodeName();
}

/// `x`, `y` or `z` for the read of a thread's place or a launch's size, and else 0.
char axisOf(const Instruction &instruction) {
  const std::string name = isa<llvm::IntrinsicInst>(instruction) ? operationOf(instruction) : "";
  const bool hasAxis =
      name.starts_with("nvvm.read.ptx.sreg.") && name.find("id.") == name.size() - 4;
  return hasAxis && name.back() != 'w' ? name.back() : '\0';
}

/// Whether a mutant may compute its result in another way, which takes all of its operands.
bool isArithmetic(const Instruction &instruction) {
  const auto *call = dyn_cast<llvm::IntrinsicInst>(&instruction);
  return isa<llvm::BinaryOperator, llvm::CmpInst, llvm::SExtInst, llvm::ZExtInst, llvm::SIToFPInst,
             llvm::UIToFPInst>(instruction) ||
         axisOf(instruction) != 0 ||
         (call && call->arg_size() == 2 && call->doesNotAccessMemory() &&
          call->getType() == call->getArgOperand(1)->getType());
}

/// Whether the stage itself states it, and not its lowering.
bool standsAlone(const Instruction &instruction) {
  return llvm::none_of(std::array{instruction.getPrevNode(), instruction.getNextNode()},
                       [&](const Instruction *other) {
                         return other != nullptr && stageLineOf(*other) == stageLineOf(instruction);
                       });
}

/// It inserts or extracts an element at a constant position that the vector lacks.
bool hasStrayPosition(const Instruction *instruction) {
  if (!isa<llvm::InsertElementInst, llvm::ExtractElementInst>(instruction) ||
      instruction->getType()->isPtrOrPtrVectorTy())
    return false;
  const Value *position = instruction->getOperand(instruction->getNumOperands() - 1);
  while (const auto *frozen = dyn_cast<llvm::FreezeInst>(position))
    position = frozen->getOperand(0);
  const auto *constant = dyn_cast<llvm::ConstantInt>(position);
  const auto *vector = dyn_cast<llvm::FixedVectorType>(instruction->getOperand(0)->getType());
  return constant != nullptr && vector != nullptr &&
         constant->getValue().uge(vector->getNumElements());
}

bool mayVary(const llvm::Use &use) {
  const auto *user = llvm::cast<Instruction>(use.getUser());
  const unsigned index = use.getOperandNo();
  if (const auto *call = dyn_cast<llvm::CallBase>(user)) {
    const auto *code = dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
    if (!call->isArgOperand(&use) || call->paramHasAttr(index, llvm::Attribute::ImmArg))
      return false;
    if (code != nullptr)
      return !isa<llvm::Constant>(use) ||
             code->getConstraintString().find_first_of("ni") == llvm::StringRef::npos;
    return isa<llvm::IntrinsicInst>(call) || !use->getType()->isPointerTy();
  }
  if (isa<llvm::GetElementPtrInst>(user) && index > 0)
    return !std::next(llvm::gep_type_begin(user), index - 1).isStruct();
  // A position that is no constant sends a vector through memory, which is seldom worth it.
  if (isa<llvm::InsertElementInst, llvm::ExtractElementInst>(user))
    return index + 1 < user->getNumOperands() || !isa<llvm::Constant>(use) ||
           (standsAlone(*user) && user->getOperand(0)->getType()->getScalarSizeInBits() >= 8);
  return !isa<llvm::SwitchInst>(user) || index == 0;
}

class Tapper {
public:
  Tapper(llvm::Function &function, std::vector<Tap> &taps)
      : function_(function), builder_(function.getContext()), taps_(taps), first_(lastNumber + 1) {}

  void run() {
    std::vector<Instruction *> instructions;
    for (Instruction &instruction : llvm::instructions(function_))
      if (stageLineOf(instruction) != 0 &&
          !isa<llvm::AllocaInst, llvm::LifetimeIntrinsic, llvm::AssumeInst>(instruction))
        instructions.push_back(&instruction);
    if (instructions.empty())
      return;
    // A lowering packs the elements of a tile into a structure, and the next unpacks them.
    std::erase_if(instructions, forwardMember);
    const auto strays = llvm::filter_to_vector(instructions, hasStrayPosition);
    std::vector<std::pair<llvm::Use *, Value *>> uses;
    llvm::DenseSet<const Value *> passedOn;
    for (Instruction *instruction : instructions)
      if (standsAlone(*instruction))
        alone_.insert(instruction);
    for (Instruction *instruction : instructions)
      for (llvm::Use &use : instruction->operands()) {
        const auto *source = dyn_cast<Instruction>(use);
        const bool isInner = source && stageLineOf(*source) == stageLineOf(*instruction);
        if (isInner && !isa<llvm::InsertValueInst>(instruction) && !isa<llvm::PHINode>(source))
          passedOn.insert(source);
        if (elementCountOf(use) != 0 && mayVary(use) && !isa<llvm::InsertValueInst>(instruction) &&
            (!isInner || isArithmetic(*instruction) || isa<llvm::PHINode>(source)))
          uses.emplace_back(&use, use.get());
      }

    for (llvm::Argument &argument : function_.args()) {
      builder_.SetInsertPoint(function_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      tapResult(argument, {.operation = argument.getName().str(), .element = 0, .isFinal = true});
    }
    for (Instruction *instruction : instructions) {
      const auto place = instruction->getType()->isVoidTy()
                             ? std::nullopt
                             : instruction->getInsertionPointAfterDef();
      if (!place || (passedOn.contains(instruction) && !isArithmetic(*instruction)))
        continue;
      builder_.SetInsertPoint(*place);
      builder_.SetCurrentDebugLocation(instruction->getDebugLoc());
      tapResult(*instruction,
                {.line = stageLineOf(*instruction),
                 .operation = operationOf(*instruction),
                 .isFinal = !passedOn.contains(instruction),
                 .branchLine = isa<llvm::PHINode>(instruction)
                                   ? stageLineOf(*instruction->getParent()->getTerminator())
                                   : 0});
      tapAlternatives(*instruction);
    }
    for (const auto &[use, source] : uses)
      tapOperand(*use, source);
    for (Instruction *instruction : strays)
      spoilOutOfRange(*instruction);
  }

private:
  static bool forwardMember(Instruction *instruction) {
    auto *extract = dyn_cast<llvm::ExtractValueInst>(instruction);
    const auto isOwn = [&](const llvm::User *user) {
      return stageLineOf(*llvm::cast<Instruction>(user)) == stageLineOf(*extract);
    };
    Value *member =
        extract && llvm::all_of(extract->users(), isOwn)
            ? llvm::FindInsertedValue(extract->getAggregateOperand(), extract->getIndices())
            : nullptr;
    if (member == nullptr)
      return false;
    extract->replaceAllUsesWith(member);
    extract->eraseFromParent();
    return true;
  }

  /// `tap` says what all elements have in common.
  Value *pass(Value *value, Tap tap) {
    llvm::Type *type = value->getType()->getScalarType();
    tap.function = first_;
    tap.width =
        type->isPointerTy() ? 64 - type->getPointerAddressSpace() : type->getScalarSizeInBits();
    tap.type = type->isPointerTy()   ? Tap::Type::Pointer
               : type->isIntegerTy() ? Tap::Type::Integer
               : type->isHalfTy()    ? Tap::Type::F16
               : type->isBFloatTy()  ? Tap::Type::Bf16
               : type->isFloatTy()   ? Tap::Type::F32
                                     : Tap::Type::F64;
    llvm::Type *passed = type->isPointerTy() ? type : builder_.getIntNTy(tap.width);
    Value *whole = llvm::PoisonValue::get(value->getType());
    for (const unsigned count = elementCountOf(value); tap.element < count; ++tap.element) {
      Value *bits = builder_.CreateBitCast(builder_.element(value, tap.element), passed);
      const auto *literal = dyn_cast<llvm::ConstantInt>(bits);
      tap.number = ++lastNumber;
      tap.isConstant = literal != nullptr;
      tap.constant = literal != nullptr ? literal->getZExtValue() : 0;
      taps_.push_back(tap);
      tap.source += tap.source != 0 ? 1 : 0;
      Value *own = builder_.CreateBitCast(
          builder_.pseudo("tap", passed, {bits, builder_.getInt32(tap.number)})[0], type);
      whole = value->getType()->isVectorTy() ? builder_.CreateInsertElement(whole, own, tap.element)
                                             : own;
    }
    return whole;
  }

  void tapResult(Value &value, Tap tap) {
    if (elementCountOf(&value) == 0)
      return;
    tap.instruction = results_[&value] = lastNumber + 1;
    const auto uses = llvm::to_vector(llvm::make_pointer_range(value.uses()));
    Value *tapped = pass(&value, std::move(tap));
    for (llvm::Use *use : uses)
      if (!isa<llvm::LifetimeIntrinsic>(use->getUser()))
        use->set(tapped);
    if (auto *call = dyn_cast<llvm::CallInst>(&value))
      call->setTailCall(false);
  }

  /// The back end would wrap the position round, and so hide the fault.
  void spoilOutOfRange(Instruction &instruction) {
    const auto uses = llvm::to_vector(llvm::make_pointer_range(instruction.uses()));
    builder_.SetInsertPoint(instruction.getNextNode());
    Value *position = instruction.getOperand(instruction.getNumOperands() - 1);
    Value *count = llvm::ConstantInt::get(
        position->getType(),
        llvm::cast<llvm::FixedVectorType>(instruction.getOperand(0)->getType())->getNumElements());
    Value *result = builder_.CreateSelect(builder_.CreateICmpULT(position, count), &instruction,
                                          llvm::Constant::getAllOnesValue(instruction.getType()));
    for (llvm::Use *use : uses)
      use->set(result);
  }

  void tapAlternatives(Instruction &instruction) {
    if (!results_.contains(&instruction))
      return;
    builder_.SetInsertPoint(&instruction);
    const auto offer = [&](Value *value, auto other, auto own) {
      if (value != nullptr && value->getType() == instruction.getType() &&
          elementCountOf(value) == 1)
        pass(value, {.instruction = results_[&instruction],
                     .line = stageLineOf(instruction),
                     .operation = fmt::format("{} in place of {}", other, own),
                     .operand = Tap::alternative});
    };
    const char axis = axisOf(instruction);
    for (char other = 'x'; axis != 0 && other <= 'z'; ++other) {
      std::string name = "llvm." + operationOf(instruction);
      name.back() = other;
      if (other != axis)
        offer(builder_.CreateIntrinsic(llvm::Intrinsic::lookupIntrinsicID(name), {}), other, axis);
    }
    auto *extract = dyn_cast<llvm::ExtractValueInst>(&instruction);
    if (extract == nullptr || !alone_.contains(extract))
      return;
    const unsigned member = extract->getIndices().back();
    for (const unsigned other : {member - 1, member + 1}) {
      auto indices = llvm::to_vector(extract->getIndices());
      indices.back() = other;
      Value *whole = extract->getAggregateOperand();
      if (llvm::ExtractValueInst::getIndexedType(whole->getType(), indices) == extract->getType())
        offer(builder_.CreateExtractValue(whole, indices), other, member);
    }
  }

  void tapOperand(llvm::Use &use, const Value *source) {
    auto *user = llvm::cast<Instruction>(use.getUser());
    auto *phi = dyn_cast<llvm::PHINode>(user);
    llvm::BasicBlock *from = phi != nullptr ? phi->getIncomingBlock(use) : nullptr;
    // All edges from one block bring one value.
    if (phi != nullptr && std::cmp_not_equal(phi->getBasicBlockIndex(from), use.getOperandNo()))
      return use.set(phi->getIncomingValueForBlock(from));
    builder_.SetInsertPoint(phi != nullptr ? from->getTerminator() : user);
    builder_.SetCurrentDebugLocation(user->getDebugLoc());
    const uint32_t instruction = results_.contains(user)
                                     ? results_[user]
                                     : others_.try_emplace(user, lastNumber + 1).first->second;
    use.set(pass(use, {.instruction = instruction,
                       .line = stageLineOf(*user),
                       .operation = operationOf(*user),
                       .operand = static_cast<int>(use.getOperandNo()),
                       .source = results_.lookup(source),
                       .branchLine = phi != nullptr ? stageLineOf(*from->getTerminator()) : 0}));
  }

  llvm::Function &function_;
  PseudoBuilder builder_;
  std::vector<Tap> &taps_;
  const uint32_t first_;
  /// The number of the first tap of each value, and of each instruction whose result has none.
  llvm::DenseMap<const Value *, uint32_t> results_;
  llvm::DenseMap<const Value *, uint32_t> others_;
  /// Those that stood alone before they had taps.
  llvm::DenseSet<const Value *> alone_;
};

} // namespace

std::vector<Tap> addTaps(llvm::Module &module) {
  std::vector<Tap> taps;
  for (llvm::Function &function : module)
    Tapper(function, taps).run();
  return taps;
}

} // namespace irscope
