#include "replay/compile/nvptx/GlobalExports.h"

#include "replay/compile/ElementTypes.h"
#include "replay/compile/nvptx/Globals.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::dyn_cast;
using llvm::GlobalVariable;
using llvm::StructType;
using llvm::Type;

constexpr uint64_t largestGlobalBytes = 64 << 20;
constexpr size_t mostParts = 256;

/// Its type shows one member, and the others may have pointers and padding there.
bool isUnion(const Type &type) {
  const auto *structure = dyn_cast<StructType>(&type);
  return structure && structure->hasName() && structure->getName().starts_with("union.");
}

/// Divides a variable into arrays of numbers, leaving out pointers and padding.
class Divider {
public:
  explicit Divider(const GlobalVariable &variable) : layout_(variable.getDataLayout()) {
    divide(variable.getValueType(), {.global = variable.getName().str()});
  }

  std::vector<GlobalPart> parts;
  bool hasOddType = false;
  bool hasStructure = false;

private:
  uint64_t sizeOf(Type *type) const { return layout_.getTypeAllocSize(type); }

  /// The one type of all its scalars, if they fill it; else null. Clang makes such a structure of
  /// an array whose initial value ends in zeros.
  Type *soleScalarOf(Type *type) const {
    if (type->isArrayTy())
      return soleScalarOf(type->getArrayElementType());
    if (!type->isStructTy())
      return elementTypeOf(*type) ? type : nullptr;
    if (isUnion(*type) || type->subtypes().empty())
      return nullptr;
    Type *scalar = soleScalarOf(type->subtypes().front());
    const auto matches = [&](Type *member) { return soleScalarOf(member) == scalar; };
    return llvm::all_of(type->subtypes().drop_front(), matches) ? scalar : nullptr;
  }

  /// Clang spells some padding as bytes that lead up to an aligned offset.
  bool mayBePadding(const StructType &structure, Type *member, uint64_t offset) const {
    const bool isBytes = member->isArrayTy() ? member->getArrayElementType()->isIntegerTy(8)
                                             : member->isIntegerTy(8) &&
                                                   (structure.isLiteral() || structure.isPacked());
    return isBytes && offset > 0 &&
           (offset + sizeOf(member)) % llvm::NextPowerOf2(sizeOf(member)) == 0;
  }

  void repeat(Type *element, uint64_t count, GlobalPart part) {
    part.shape.push_back(static_cast<int64_t>(count));
    part.byteStrides.push_back(static_cast<int64_t>(sizeOf(element)));
    divide(element, std::move(part));
  }

  void divideMembers(StructType &structure, const GlobalPart &whole) {
    for (const auto [member, offset] :
         llvm::zip(structure.elements(), layout_.getStructLayout(&structure)->getMemberOffsets())) {
      GlobalPart part = whole;
      part.offset = whole.offset.value_or(0) + offset.getFixedValue();
      if (!mayBePadding(structure, member, offset))
        divide(member, std::move(part));
    }
  }

  void divide(Type *type, GlobalPart part) {
    if (sizeOf(type) == 0 || type->isPointerTy())
      return;
    hasStructure |= type->isStructTy();
    const auto *vector = dyn_cast<llvm::FixedVectorType>(type);
    if (const std::optional<ElementType> element = elementTypeOf(*type)) {
      part.type = *element;
      parts.push_back(std::move(part));
    } else if (type->isArrayTy()) {
      repeat(type->getArrayElementType(), type->getArrayNumElements(), std::move(part));
    } else if (vector && type->getScalarSizeInBits() % 8 == 0) {
      repeat(vector->getElementType(), vector->getNumElements(), std::move(part));
    } else if (Type *scalar = soleScalarOf(type)) {
      repeat(scalar, sizeOf(type) / sizeOf(scalar), std::move(part));
    } else if (type->isStructTy() && !isUnion(*type)) {
      divideMembers(*llvm::cast<StructType>(type), part);
    } else {
      hasOddType = true;
    }
  }

  const llvm::DataLayout &layout_;
};

bool isExported(const GlobalVariable &variable) {
  return variable.hasInitializer() && variable.hasName() && !variable.isConstant() &&
         !variable.isDiscardableIfUnused() && !variable.hasAppendingLinkage() &&
         variable.getAddressSpace() <= 1;
}

} // namespace

ExportedGlobals::ExportedGlobals(llvm::Function &entry, Bundle &bundle)
    : entry_(entry), bundle_(bundle) {
  if (bundle.signature.entry == "main")
    return;
  for (GlobalVariable &variable : entry.getParent()->globals()) {
    if (!isExported(variable))
      continue;
    Divider divided(variable);
    includeStructures_ |= divided.hasStructure && !divided.parts.empty();
    if (divided.parts.size() > mostParts ||
        variable.getDataLayout().getTypeAllocSize(variable.getValueType()) > largestGlobalBytes)
      bundle.warnings.push_back(
          fmt::format("the global @{} is too large to be an output", variable.getName().str()));
    else if (!divided.parts.empty())
      variables_.push_back({&variable, std::move(divided.parts),
                            !divided.hasOddType && !variable.getInitializer()->needsRelocation()});
  }
  // A pass may reorder them.
  llvm::sort(variables_, [](const Variable &a, const Variable &b) {
    return a.parts.front().global < b.parts.front().global;
  });
}

void ExportedGlobals::watchAndDropUnreached() {
  llvm::Module &module = *entry_.getParent();
  for (const Variable &variable : variables_)
    if (variable.standsAlone)
      llvm::cast<GlobalVariable>(variable.handle)->setLinkage(GlobalVariable::ExternalLinkage);
  dropUnreachedGlobals(module);

  llvm::BasicBlock &main = module.getFunction(hostMainName)->getEntryBlock();
  llvm::IRBuilder<> builder(&*llvm::find_if(main, [&](const llvm::Instruction &instruction) {
    return llvm::is_contained(instruction.operand_values(), &entry_);
  }));
  std::vector<GlobalPart> parts;
  for (const Variable &variable : variables_) {
    auto *global =
        llvm::cast_if_present<GlobalVariable>(static_cast<llvm::Value *>(variable.handle));
    if (!global)
      continue;
    global->setLinkage(GlobalVariable::InternalLinkage);
    for (const GlobalPart &part : variable.parts) {
      builder.CreateCall(
          module.getOrInsertFunction(watchGlobalName, builder.getVoidTy(), builder.getPtrTy()),
          builder.CreateAddrSpaceCast(global, builder.getPtrTy()));
      parts.push_back(part);
    }
  }
  if (!parts.empty())
    bundle_.constants.push_back(describeGlobals(parts));
}

} // namespace irscope
