#include "replay/compile/nvptx/accesses/LlvmAccesses.h"

#include "replay/compile/AccessTally.h"
#include "replay/compile/ElementTypes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <set>

namespace irscope {
namespace {

using llvm::dyn_cast;
using llvm::isa;
using llvm::Value;

/// These end the search where a loop steps through the memory that holds the pointer.
constexpr size_t mostIndirections = 3;
constexpr int64_t farthestByte = 4096;

/// The argument of a defined function that `use` passes; else null.
const llvm::Argument *receiverOf(const llvm::Use &use) {
  const auto *call = dyn_cast<llvm::CallBase>(use.getUser());
  const llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() && use.getOperandNo() < callee->arg_size()
             ? callee->getArg(use.getOperandNo())
             : nullptr;
}

/// Whether an integer reaches an address, by arithmetic, a stack slot or a call.
bool isIndex(const Value &integer) {
  llvm::SmallSetVector<const Value *, 16> reached;
  reached.insert(&integer);
  for (size_t next = 0; next < reached.size(); ++next)
    for (const llvm::Use &use : reached[next]->uses()) {
      const llvm::User *user = use.getUser();
      if (isa<llvm::GetElementPtrInst>(user) && use.getOperandNo() > 0)
        return true;
      if (const auto *store = dyn_cast<llvm::StoreInst>(user)) {
        if (isa<llvm::AllocaInst>(store->getPointerOperand()))
          reached.insert(store->getPointerOperand());
      } else if (const llvm::Argument *argument = receiverOf(use)) {
        reached.insert(argument);
      } else if (user->getType()->isIntOrIntVectorTy() && !isa<llvm::CmpInst>(user)) {
        reached.insert(user);
      }
    }
  return false;
}

class AccessFinder {
public:
  /// How a value leads to the pointer. It is empty for the pointer itself. Otherwise its last item
  /// is an offset into the value, if that is an aggregate, or else into the memory that it names.
  using Path = std::vector<int64_t>;

  explicit AccessFinder(const llvm::DataLayout &layout) : layout_(layout) {}

  ElementType find(const Value &start, const Path &path) {
    reach(&start, path);
    while (!pending_.empty()) {
      const auto &[value, way] = *pending_.pop_back_val();
      for (const llvm::Use &use : value->uses()) {
        followCopy(use, way);
        if (way.empty())
          count(use);
        else
          followHolder(use, way);
      }
    }
    return tally_.best();
  }

private:
  using Place = std::pair<const Value *, Path>;

  void reach(const Value *value, const Path &path) {
    if (isa<llvm::ConstantData>(value) || path.size() > mostIndirections ||
        (!path.empty() && std::abs(path.back()) > farthestByte))
      return;
    if (const auto [place, isNew] = seen_.emplace(value, path); isNew)
      pending_.push_back(&*place);
  }

  static Path moved(Path path, int64_t bytes) {
    path.back() += bytes;
    return path;
  }

  /// The path to a value's pointer, once the value lies at `byteOffset` in something else.
  static Path placed(const Value &value, Path path, int64_t byteOffset) {
    if (!value.getType()->isAggregateType())
      path.push_back(0);
    return moved(std::move(path), byteOffset);
  }

  /// The reverse, for a part that is taken from `byteOffset`.
  void take(const Value &part, const Path &path, int64_t byteOffset) {
    llvm::Type *type = part.getType();
    const int64_t within = path.back() - byteOffset;
    if (type->isPointerTy() && within == 0)
      reach(&part, {path.begin(), path.end() - 1});
    else if (type->isAggregateType() && within >= 0)
      reach(&part, moved(path, -byteOffset));
  }

  int64_t offsetOf(llvm::Type *aggregate, llvm::ArrayRef<unsigned> indices) const {
    llvm::Type *i32 = llvm::Type::getInt32Ty(aggregate->getContext());
    llvm::SmallVector<Value *> steps{llvm::ConstantInt::get(i32, 0)};
    for (const unsigned index : indices)
      steps.push_back(llvm::ConstantInt::get(i32, index));
    return layout_.getIndexedOffsetInType(aggregate, steps);
  }

  /// Notes that the memory at `address` leads to the pointer by `path`.
  void reachMemory(const Value *address, const Path &path) {
    llvm::APInt offset(layout_.getIndexTypeSizeInBits(address->getType()), 0);
    const Value *base = address->stripAndAccumulateConstantOffsets(layout_, offset, true);
    reach(base, moved(path, offset.getSExtValue()));
  }

  void followCopy(const llvm::Use &use, const Path &path) {
    const llvm::User *user = use.getUser();
    const bool isFirst = use.getOperandNo() == 0;
    const auto *intrinsic = dyn_cast<llvm::IntrinsicInst>(user);
    if (isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst, llvm::AddrSpaceCastOperator,
            llvm::BitCastOperator, llvm::InsertElementInst, llvm::ShuffleVectorInst,
            llvm::ExtractElementInst>(user) ||
        (intrinsic && isFirst && user->getType()->isPointerTy())) {
      reach(user, path);
    } else if (const llvm::Argument *argument = receiverOf(use)) {
      reach(argument, path);
    } else if (const auto *exit = dyn_cast<llvm::ReturnInst>(user)) {
      for (const llvm::User *caller : exit->getFunction()->users())
        if (isa<llvm::CallBase>(caller) && caller->getType() == use->getType())
          reach(caller, path);
    } else if (const auto *store = dyn_cast<llvm::StoreInst>(user); store && isFirst) {
      reachMemory(store->getPointerOperand(), placed(*use, path, 0));
    } else if (const auto *insert = dyn_cast<llvm::InsertValueInst>(user)) {
      reach(user,
            isFirst ? path : placed(*use, path, offsetOf(user->getType(), insert->getIndices())));
    }
  }

  void followHolder(const llvm::Use &use, const Path &path) {
    const llvm::User *user = use.getUser();
    if (isa<llvm::LoadInst>(user)) {
      take(*user, path, 0);
    } else if (const auto *extract = dyn_cast<llvm::ExtractValueInst>(user)) {
      take(*user, path, offsetOf(use->getType(), extract->getIndices()));
    } else if (const auto *step = dyn_cast<llvm::GEPOperator>(user)) {
      llvm::APInt offset(layout_.getIndexSizeInBits(step->getPointerAddressSpace()), 0);
      if (step->accumulateConstantOffset(layout_, offset))
        reach(user, moved(path, -offset.getSExtValue()));
    } else if (const auto *copy = dyn_cast<llvm::MemTransferInst>(user)) {
      if (copy->getRawSource() == use)
        reachMemory(copy->getRawDest(), path);
    }
  }

  void count(const llvm::Use &use) {
    const llvm::User *user = use.getUser();
    const unsigned operand = use.getOperandNo();
    if (const auto *step = dyn_cast<llvm::GEPOperator>(user)) {
      // Optimized code steps in bytes whatever the data is.
      if (!step->getSourceElementType()->isIntegerTy(8))
        countType(step->getSourceElementType(), Evidence::Layout);
      reach(user, {});
    } else if (isa<llvm::PtrToIntInst, llvm::IntToPtrInst, llvm::BinaryOperator>(user)) {
      if (!isa<llvm::SubOperator>(user))
        reach(user, {});
    } else if (isa<llvm::LoadInst>(user) || (isa<llvm::AtomicRMWInst>(user) && operand == 0)) {
      countValue(*user);
    } else if (isa<llvm::StoreInst>(user) && operand == 1) {
      countValue(*user->getOperand(0));
    } else if (isa<llvm::AtomicCmpXchgInst>(user) && operand == 0) {
      countValue(*user->getOperand(1));
    } else if (isa<llvm::MemIntrinsic>(user)) {
      tally_.add(ElementType::I8, Evidence::Layout);
    } else if (const auto *call = dyn_cast<llvm::CallBase>(user)) {
      countCall(*call);
    }
  }

  /// Masked and cached accesses are intrinsics, and those with a predicate inline assembly.
  void countCall(const llvm::CallBase &call) {
    if ((!call.isInlineAsm() && !isa<llvm::IntrinsicInst>(call)) || call.doesNotAccessMemory() ||
        call.onlyAccessesInaccessibleMemory())
      return;
    const auto isData = [](const Value *value) {
      const llvm::Type *type = value->getType();
      return !type->isVoidTy() && !type->isPtrOrPtrVectorTy() && !type->isIntOrIntVectorTy(1) &&
             !isa<llvm::ConstantInt>(value);
    };
    if (isData(&call))
      countValue(call);
    else if (const auto *data = llvm::find_if(call.args(), isData); data != call.arg_end())
      countValue(**data);
  }

  /// Code may move a float as an integer, and keeps a `bool` as a byte.
  void countValue(const Value &value) {
    llvm::Type *type = value.getType();
    if (const auto *cast = dyn_cast<llvm::BitCastInst>(&value))
      countType(cast->getSrcTy());
    if (type->isIntOrIntVectorTy() && !isa<llvm::Constant>(value)) {
      for (const llvm::User *user : value.users())
        if (isa<llvm::BitCastInst>(user) ||
            (isa<llvm::TruncInst>(user) && type->isIntegerTy(8) && user->getType()->isIntegerTy(1)))
          return countType(user->getType());
      if (isa<llvm::LoadInst, llvm::CallBase>(value) && isIndex(value))
        return countType(type, Evidence::Index);
    }
    countType(type);
  }

  void countType(llvm::Type *type, std::optional<Evidence> evidence = {}) {
    for (llvm::Type *member : type->subtypes())
      countType(member, evidence);
    if (!type->isIntOrPtrTy() && !type->isFloatingPointTy())
      return;
    const ElementType element =
        elementTypeOf(*type).value_or(integerOfWidth(layout_.getTypeSizeInBits(type)));
    if (evidence)
      tally_.add(element, *evidence);
    else
      tally_.add(element);
  }

  const llvm::DataLayout &layout_;
  std::set<Place> seen_;
  llvm::SmallVector<const Place *> pending_;
  AccessTally tally_;
};

} // namespace

ElementType accessedTypeOf(const llvm::Argument &argument, std::optional<uint64_t> byteOffset) {
  AccessFinder::Path path;
  if (byteOffset)
    path.push_back(static_cast<int64_t>(*byteOffset));
  return AccessFinder(argument.getParent()->getDataLayout()).find(argument, path);
}

} // namespace irscope
