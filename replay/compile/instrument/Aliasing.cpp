#include "replay/compile/instrument/Aliasing.h"

#include "replay/compile/Locations.h"
#include "replay/compile/instrument/PseudoBuilder.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

const llvm::MDNode *nodeAt(const llvm::MDNode *node, unsigned index) {
  return node && index < node->getNumOperands()
             ? llvm::dyn_cast_or_null<llvm::MDNode>(node->getOperand(index))
             : nullptr;
}

llvm::StringRef nameOf(const llvm::MDNode *type) {
  const auto *name = type && type->getNumOperands() > 0
                         ? llvm::dyn_cast_or_null<llvm::MDString>(type->getOperand(0))
                         : nullptr;
  return name ? name->getString() : "";
}

/// Of the accessed type's ancestors, the one just below C's `char`: `int`, or `any pointer`. Two
/// accesses with different ones cannot alias. Empty for an access that may alias any other.
llvm::StringRef familyOf(const llvm::Instruction &access) {
  constexpr int deepest = 16;
  const llvm::MDNode *type = nodeAt(access.getMetadata(llvm::LLVMContext::MD_tbaa), 1);
  for (int depth = 0; type && depth < deepest; ++depth, type = nodeAt(type, 1))
    if (nameOf(nodeAt(type, 1)) == "omnipotent char")
      return nameOf(type);
  return "";
}

} // namespace

void addAliasingChecks(llvm::Module &module, Sites &sites) {
  struct Access {
    llvm::Instruction *instruction;
    shadow::Cause type;
    /// 0 for a store.
    shadow::Cause site;
  };
  std::vector<Access> accesses;
  for (llvm::Function &function : module) {
    if (!function.isDeclaration())
      sites.enter(function);
    for (llvm::Instruction &each : llvm::instructions(function)) {
      const llvm::StringRef family = familyOf(each);
      if (family.empty() || !llvm::isa<llvm::LoadInst, llvm::StoreInst>(each))
        continue;
      accesses.push_back({&each, sites.add(fmt::format("a store of `{}`", family.str())),
                          llvm::isa<llvm::StoreInst>(each)
                              ? 0
                              : sites.add(fmt::format("{} breaks strict aliasing: it reads as `{}` "
                                                      "what was stored as another type",
                                                      sites.describe(each), family.str()),
                                          0, stageLineOf(each))});
    }
  }
  PseudoBuilder builder(module.getContext());
  for (const auto &[access, type, site] : accesses) {
    builder.SetInsertPoint(access->getNextNode());
    builder.SetCurrentDebugLocation(access->getDebugLoc());
    llvm::Value *address =
        builder.CreateAddrSpaceCast(llvm::getLoadStorePointerOperand(access), builder.getPtrTy());
    if (site == 0) {
      const uint64_t bytes =
          module.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(access));
      builder.pseudo(
          "shadow.fill", {},
          {address, builder.getInt64(bytes), builder.getInt32(type), builder.getInt32(0xFF)});
      continue;
    }
    llvm::Value *stored = builder.pseudo(
        "shadow.ld.b8", {builder.getInt32Ty(), builder.getInt8Ty()}, address, true)[0];
    builder.pseudo(
        "shadow.fail", {},
        {builder.CreateAnd(builder.CreateICmpUGE(stored, builder.getInt32(shadow::firstOwnSite)),
                           builder.CreateICmpNE(stored, builder.getInt32(type))),
         builder.getInt32(site)});
  }
}

} // namespace irscope
