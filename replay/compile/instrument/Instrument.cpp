#include "replay/compile/instrument/Instrument.h"

#include "replay/compile/instrument/Aliasing.h"
#include "replay/compile/instrument/Jitter.h"
#include "replay/compile/instrument/Tapper.h"
#include "replay/compile/instrument/Tracker.h"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::Attribute;
using llvm::dyn_cast;
using llvm::isa;

template <typename CallOrFunction> void dropPromises(CallOrFunction &holder) {
  llvm::AttributeMask promises;
  for (const auto kind :
       {Attribute::NoUndef, Attribute::NonNull, Attribute::Range, Attribute::NoFPClass})
    promises.addAttribute(kind);
  holder.removeRetAttrs(promises);
  for (const unsigned index : llvm::seq<unsigned>(holder.arg_size()))
    holder.removeParamAttrs(index, promises);
}

/// The back end would take the promises for true, and fold their checks.
void dropPromises(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (!function.isIntrinsic())
      dropPromises(function);
    for (llvm::Instruction &instruction :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      instruction.dropPoisonGeneratingAnnotations();
      instruction.setMetadata(llvm::LLVMContext::MD_noundef, nullptr);
      if (isa<llvm::AssumeInst>(instruction))
        instruction.eraseFromParent();
      else if (auto *call = dyn_cast<llvm::CallBase>(&instruction))
        dropPromises(*call);
    }
  }
}

/// All ones, as in fresh memory, so that a value which escapes the rules still shows.
llvm::Constant *pinned(llvm::Constant *constant) {
  llvm::Type *type = constant->getType();
  if (!isa<llvm::UndefValue, llvm::ConstantAggregate>(constant))
    return constant;
  if (isa<llvm::UndefValue>(constant) && !type->isAggregateType())
    return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()
               ? llvm::Constant::getAllOnesValue(type)
               : llvm::Constant::getNullValue(type);
  std::vector<llvm::Constant *> members;
  while (llvm::Constant *member = constant->getAggregateElement(members.size()))
    members.push_back(pinned(member));
  if (auto *structure = dyn_cast<llvm::StructType>(type))
    return llvm::ConstantStruct::get(structure, members);
  if (auto *array = dyn_cast<llvm::ArrayType>(type))
    return llvm::ConstantArray::get(array, members);
  return llvm::ConstantVector::get(members);
}

} // namespace

std::string instrument(llvm::Module &module, Instrumentation instrumentation, CodeSide side) {
  if (instrumentation == Instrumentation::Jitter)
    addJitter(module);
  if (instrumentation == Instrumentation::Taps)
    return encodeTaps(addTaps(module));
  if (instrumentation == Instrumentation::Aliasing) {
    Sites sites(module, side);
    addAliasingChecks(module, sites);
    return sites.table();
  }
  if (!checksBehaviour(instrumentation))
    return {};
  Sites sites(module, side);
  for (llvm::Function &function : module)
    if (!function.isDeclaration())
      Tracker(function, sites, instrumentation == Instrumentation::Source, side).run();
  dropPromises(module);
  return sites.table();
}

void pinUndefined(llvm::Module &module, Instrumentation instrumentation) {
  if (!checksBehaviour(instrumentation))
    return;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      if (isa<llvm::LifetimeIntrinsic>(instruction))
        continue;
      for (llvm::Use &operand : instruction.operands())
        if (auto *constant = dyn_cast<llvm::Constant>(operand))
          operand.set(pinned(constant));
      if (auto *shuffle = dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
        llvm::SmallVector<int> picks(shuffle->getShuffleMask());
        std::ranges::replace(picks, llvm::PoisonMaskElem, 0);
        shuffle->setShuffleMask(picks);
      }
    }
}

bool isShadowInstruction(const llvm::User &user) {
  const auto *call = dyn_cast<llvm::CallInst>(&user);
  const auto *code = call ? dyn_cast<llvm::InlineAsm>(call->getCalledOperand()) : nullptr;
  return code && code->getAsmString().starts_with("shadow.");
}

} // namespace irscope
