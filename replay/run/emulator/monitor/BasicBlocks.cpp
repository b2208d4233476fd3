#include "replay/run/emulator/monitor/BasicBlocks.h"

#include "replay/bundle/Bundle.h"
#include "replay/run/emulator/decode/SpecialRegisters.h"

#include <algorithm>
#include <unordered_set>

namespace irscope::emulator {
namespace {

using Names = std::unordered_set<std::string_view>;

bool isProgramsOwn(std::string_view function) {
  return function != hostMainName && !function.starts_with("__nv_") &&
         !function.starts_with("__internal_");
}

bool endsBlock(std::string_view opcode) {
  return opcode == "bra" || opcode == "brx" || opcode == "ret" || opcode == "exit" ||
         opcode == "trap";
}

/// Other labels, such as those of debug information, start no block.
void collectTargets(const ptx::Scope &scope, Names &targets) {
  for (const auto &item : scope.items) {
    if (const auto *inner = std::get_if<ptx::Scope>(&item))
      collectTargets(*inner, targets);
    if (const auto *label = std::get_if<ptx::Label>(&item))
      for (const ptx::Operand &target : label->targets)
        targets.insert(target.name);
    if (const auto *statement = std::get_if<ptx::Statement>(&item))
      if (statement->opcode == "bra" && !statement->operands.empty())
        targets.insert(statement->operands.front().name);
  }
}

class BlockSplitter {
public:
  BlockSplitter(const ptx::Module &module, std::string_view text) : text_(text) {
    for (const ptx::Function &function : module.functions)
      symbols_.insert(function.name);
    for (const ptx::Variable &variable : module.variables)
      symbols_.insert(variable.name);
  }

  void addFunction(const ptx::Scope &body) {
    Names targets;
    collectTargets(body, targets);
    isOpen_ = false;
    addScope(body, targets);
  }

  std::vector<BasicBlock> take() { return std::move(blocks_); }

private:
  void addScope(const ptx::Scope &scope, const Names &targets) {
    for (const auto &item : scope.items) {
      if (const auto *statement = std::get_if<ptx::Statement>(&item))
        addStatement(*statement);
      else if (const auto *inner = std::get_if<ptx::Scope>(&item))
        addScope(*inner, targets);
      else if (const auto *label = std::get_if<ptx::Label>(&item))
        isOpen_ &= !targets.contains(label->name);
    }
  }

  void addStatement(const ptx::Statement &statement) {
    // Whether a block jumps to the next or falls into it is a matter of layout.
    if (statement.opcode != "bra" || statement.guard) {
      const size_t offset = statement.text.data() - text_.data();
      if (!isOpen_)
        blocks_.push_back({.beginOffset = offset});
      blocks_.back().endOffset = offset + statement.text.size();
      mix(statement);
    }
    isOpen_ = !endsBlock(statement.opcode);
  }

  void mix(const ptx::Statement &statement) {
    if (statement.guard)
      mix(*statement.guard);
    mix(statement.opcode);
    for (const std::string_view modifier : statement.modifiers)
      mix(modifier);
    for (const ptx::Operand &operand : statement.operands)
      mix(operand);
  }

  void mix(const ptx::Operand &operand) {
    mix((static_cast<uint64_t>(operand.kind) * 4) + (operand.negated ? 2 : 0) + operand.minus);
    mix(operand.value);
    if (symbols_.contains(operand.name) || isSpecialRegister(operand))
      mix(operand.name);
    mix(operand.component);
    for (const ptx::Operand &element : operand.elements)
      mix(element);
  }

  static bool isSpecialRegister(const ptx::Operand &operand) {
    // Most names are numbered registers, which need no search.
    return operand.name.starts_with('%') && operand.name.back() > '9' &&
           findSpecialRegister(operand.name, operand.component);
  }

  void mix(std::string_view word) {
    mix(word.size());
    for (const char letter : word)
      mix(static_cast<unsigned char>(letter));
  }

  void mix(uint64_t value) {
    uint64_t &hash = blocks_.back().hash;
    hash = (hash + value + 1) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }

  std::string_view text_;
  Names symbols_;
  std::vector<BasicBlock> blocks_;
  bool isOpen_ = false;
};

} // namespace

std::vector<BasicBlock> basicBlocksOf(const ptx::Module &module, std::string_view text) {
  BlockSplitter splitter(module, text);
  for (const ptx::Function &function : module.functions)
    if (function.body && isProgramsOwn(function.name))
      splitter.addFunction(*function.body);
  std::vector<BasicBlock> blocks = splitter.take();
  std::ranges::sort(blocks, {}, &BasicBlock::beginOffset);
  return blocks;
}

} // namespace irscope::emulator
