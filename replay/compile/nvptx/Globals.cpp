#include "replay/compile/nvptx/Globals.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::Constant;
using llvm::dyn_cast;
using llvm::GlobalVariable;

void collectSubtracted(Constant &constant, bool isSubtracted,
                       llvm::SetVector<GlobalVariable *> &variables) {
  if (auto *variable = dyn_cast<GlobalVariable>(&constant);
      variable && isSubtracted && variable->hasInitializer())
    variables.insert(variable);
  if (!llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(constant))
    return;
  isSubtracted |= llvm::Operator::getOpcode(&constant) == llvm::Instruction::Sub;
  for (llvm::Value *operand : constant.operand_values())
    collectSubtracted(*llvm::cast<Constant>(operand), isSubtracted, variables);
}

Constant *folded(Constant *constant, const llvm::DataLayout &layout) {
  if (!llvm::isa<llvm::ConstantArray, llvm::ConstantStruct>(constant))
    return llvm::ConstantFoldConstant(constant, layout);
  std::vector<Constant *> members;
  for (llvm::Value *member : constant->operand_values())
    members.push_back(folded(llvm::cast<Constant>(member), layout));
  if (auto *array = dyn_cast<llvm::ArrayType>(constant->getType()))
    return llvm::ConstantArray::get(array, members);
  return llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(constant->getType()), members);
}

} // namespace

void dropUnreachedGlobals(llvm::Module &module) {
  llvm::SetVector<const Constant *> reached;
  const auto reachOperands = [&](const llvm::User &user) {
    for (const llvm::Value *operand : user.operand_values())
      if (const auto *constant = llvm::dyn_cast_if_present<Constant>(operand))
        reached.insert(constant);
  };
  for (const llvm::GlobalValue &global : module.global_values())
    if (!global.isDeclaration() && !global.hasLocalLinkage())
      reached.insert(&global);
  for (size_t done = 0; done < reached.size();) {
    const Constant *constant = reached[done++];
    reachOperands(*constant);
    if (const auto *function = dyn_cast<llvm::Function>(constant))
      llvm::for_each(llvm::instructions(*function), reachOperands);
  }

  std::vector<llvm::GlobalValue *> unreached;
  for (llvm::GlobalValue &global : module.global_values())
    if (!reached.contains(&global))
      unreached.push_back(&global);
  for (llvm::GlobalValue *global : unreached) {
    global->replaceAllUsesWith(llvm::PoisonValue::get(global->getType()));
    global->eraseFromParent();
  }
}

void mergeRelativeTables(llvm::Module &module) {
  llvm::SetVector<GlobalVariable *> variables;
  for (GlobalVariable &variable : module.globals())
    if (variable.hasInitializer())
      collectSubtracted(*variable.getInitializer(), false, variables);
  if (variables.empty())
    return;

  const llvm::DataLayout &layout = module.getDataLayout();
  llvm::IRBuilder<> builder(module.getContext());
  std::vector<Constant *> members;
  std::vector<uint64_t> byteOffsets;
  uint64_t end = 0;
  llvm::Align alignment;
  for (GlobalVariable *variable : variables) {
    alignment = std::max(alignment, layout.getPreferredAlign(variable));
    const uint64_t start = llvm::alignTo(end, layout.getPreferredAlign(variable));
    members.push_back(
        Constant::getNullValue(llvm::ArrayType::get(builder.getInt8Ty(), start - end)));
    members.push_back(variable->getInitializer());
    byteOffsets.push_back(start);
    end = start + layout.getTypeAllocSize(variable->getValueType());
  }
  Constant *contents = llvm::ConstantStruct::getAnon(members, /*Packed=*/true);
  auto *merged = new GlobalVariable(module, contents->getType(), /*isConstant=*/false,
                                    GlobalVariable::InternalLinkage, contents, "irscope_tables");
  merged->setAlignment(alignment);
  for (const auto [variable, byteOffset] : llvm::zip(variables, byteOffsets)) {
    variable->replaceAllUsesWith(builder.CreateAddrSpaceCast(
        builder.CreatePtrAdd(merged, builder.getInt64(byteOffset)), variable->getType()));
    variable->eraseFromParent();
  }
  for (GlobalVariable &variable : module.globals())
    if (variable.hasInitializer())
      variable.setInitializer(folded(variable.getInitializer(), layout));
}

} // namespace irscope
