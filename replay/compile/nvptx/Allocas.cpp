#include "replay/compile/nvptx/Allocas.h"

#include "replay/compile/instrument/Instrument.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::AllocaInst;
using llvm::dyn_cast;
using llvm::isa;

constexpr uint64_t largestHostStackBytes = 4096;

template <typename Instruction> std::vector<Instruction *> all(llvm::Function &function) {
  std::vector<Instruction *> found;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *match = dyn_cast<Instruction>(&instruction))
      found.push_back(match);
  return found;
}

/// Whether the address is only read and written through, and so never outlives its iteration.
bool isOnlyAccessed(const llvm::Value *address) {
  return llvm::all_of(address->users(), [&](const llvm::User *user) {
    if (const auto *store = dyn_cast<llvm::StoreInst>(user))
      return store->getValueOperand() != address;
    if (isa<llvm::GetElementPtrInst>(user))
      return isOnlyAccessed(user);
    return isa<llvm::LoadInst, llvm::MemIntrinsic>(user) || isShadowInstruction(*user);
  });
}

const llvm::Value *baseOf(const llvm::Value *address) {
  while (const auto *step = dyn_cast<llvm::GetElementPtrInst>(address))
    address = step->getPointerOperand();
  return address;
}

/// MLIR passes a launch's parameters, and a strided copy's descriptors, in a table on the stack
/// that points at further stack slots. The runner reads both during the call and keeps neither,
/// and likewise the values of a `printf`.
llvm::DenseSet<const llvm::Value *> callScratch(llvm::Function &function) {
  llvm::DenseSet<const llvm::Value *> tables;
  llvm::DenseSet<const llvm::Value *> scratch;
  for (const llvm::CallInst *call : all<llvm::CallInst>(function)) {
    const llvm::StringRef callee = call->getCalledOperand()->getName();
    if (callee.starts_with("mgpuLaunch") || callee == "memrefCopy")
      tables.insert(call->arg_begin(), call->arg_end());
    else if (callee.contains("printf") && !callee.starts_with(hostPrefix) && !call->arg_empty())
      scratch.insert(call->getArgOperand(call->arg_size() - 1));
  }
  scratch.insert_range(tables);
  for (const llvm::StoreInst *store : all<llvm::StoreInst>(function))
    if (tables.contains(baseOf(store->getPointerOperand())))
      scratch.insert(baseOf(store->getValueOperand()));
  return scratch;
}

void hoist(AllocaInst &alloca) {
  llvm::BasicBlock &entry = alloca.getFunction()->getEntryBlock();
  if (alloca.getParent() != &entry)
    alloca.moveBefore(entry, entry.begin());
}

void moveToHeap(AllocaInst &alloca) {
  llvm::Module &module = *alloca.getModule();
  llvm::IRBuilder<> builder(&alloca);
  llvm::Value *bytes = builder.CreateMul(
      builder.CreateZExtOrTrunc(alloca.getArraySize(), builder.getInt64Ty()),
      builder.getInt64(module.getDataLayout().getTypeAllocSize(alloca.getAllocatedType())));
  llvm::Value *block = builder.CreateCall(
      module.getOrInsertFunction("malloc", builder.getPtrTy(), builder.getInt64Ty()), bytes);
  alloca.replaceAllUsesWith(builder.CreateAddrSpaceCast(block, alloca.getType()));

  // A block from elsewhere may not exist at every return, so it lasts to the end of the replay.
  if (alloca.getParent()->isEntryBlock())
    for (llvm::ReturnInst *exit : all<llvm::ReturnInst>(*alloca.getFunction())) {
      builder.SetInsertPoint(exit);
      builder.CreateCall(
          module.getOrInsertFunction("free", builder.getVoidTy(), builder.getPtrTy()), block);
    }
  alloca.eraseFromParent();
}

/// Once no alloca is dynamic there is nothing to restore.
void dropStackMarks(llvm::Function &function) {
  for (llvm::IntrinsicInst *call : all<llvm::IntrinsicInst>(function)) {
    const llvm::Intrinsic::ID id = call->getIntrinsicID();
    if (id == llvm::Intrinsic::stacksave)
      call->replaceAllUsesWith(llvm::Constant::getNullValue(call->getType()));
    if (id == llvm::Intrinsic::stacksave || id == llvm::Intrinsic::stackrestore)
      call->eraseFromParent();
  }
}

} // namespace

void dissolveDescriptors(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    // Definitions come before their uses, and unreachable code, which may be circular, is left out.
    std::vector<llvm::Instruction *> steps;
    for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal(&function))
      for (llvm::Instruction &step : *block) {
        if (auto *read = dyn_cast<llvm::ExtractValueInst>(&step))
          if (llvm::Value *member =
                  llvm::FindInsertedValue(read->getAggregateOperand(), read->getIndices()))
            read->replaceAllUsesWith(member);
        if (isa<llvm::ExtractValueInst, llvm::InsertValueInst>(step))
          steps.push_back(&step);
      }
    for (llvm::Instruction *step : llvm::reverse(steps))
      if (step->use_empty())
        step->eraseFromParent();
  }
}

void hoistAllocas(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (AllocaInst *alloca : all<AllocaInst>(function))
      if (isa<llvm::ConstantInt>(alloca->getArraySize()) && isOnlyAccessed(alloca))
        hoist(*alloca);
}

void placeHostAllocas(llvm::Module &module) {
  for (llvm::Function &function : module) {
    // They may name only allocas.
    for (llvm::LifetimeIntrinsic *mark : all<llvm::LifetimeIntrinsic>(function))
      mark->eraseFromParent();
    const llvm::DenseSet<const llvm::Value *> scratch = callScratch(function);
    for (AllocaInst *alloca : all<AllocaInst>(function)) {
      const auto bytes = alloca->getAllocationSize(module.getDataLayout());
      const bool contained = bytes && (scratch.contains(alloca) || isOnlyAccessed(alloca));
      if (contained)
        hoist(*alloca);
      if (!contained || bytes->getKnownMinValue() > largestHostStackBytes)
        moveToHeap(*alloca);
    }
    dropStackMarks(function);
  }
}

} // namespace irscope
