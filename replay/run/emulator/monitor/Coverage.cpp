#include "replay/run/emulator/monitor/Coverage.h"

#include <algorithm>

namespace irscope::emulator {

void Coverage::watch(std::string_view text) {
  // A device knows a module only by its text, so equal ones count as one.
  if (!text.empty() && std::ranges::count(modules_, text, &Module::text) == 0)
    modules_.emplace_back().text = text;
}

void Coverage::Module::split(const ptx::Module &syntax, std::string_view parsed) {
  blocks = basicBlocksOf(syntax, parsed);
  std::erase_if(*blocks, [&](const BasicBlock &block) { return block.endOffset > text.size(); });
  reached.resize(blocks->size());
}

void Coverage::attach(Program &program, const ptx::Module &syntax, std::string_view text) {
  Module *module = nullptr;
  for (Module &candidate : modules_)
    if (text.starts_with(candidate.text) &&
        (module == nullptr || candidate.text.size() > module->text.size()))
      module = &candidate;
  if (module == nullptr)
    return;
  if (!module->blocks)
    module->split(syntax, text);

  const std::vector<BasicBlock> &blocks = *module->blocks;
  for (const Instruction &instruction : program.code) {
    // What the decoder made up lies outside the text, and so in no block.
    const size_t offset =
        reinterpret_cast<uintptr_t>(program.origins[instruction.origin].text.data()) -
        reinterpret_cast<uintptr_t>(text.data());
    const auto block = std::ranges::upper_bound(blocks, offset, {}, &BasicBlock::endOffset);
    const bool isInside = block != blocks.end() && block->beginOffset <= offset;
    program.reachedFlags.push_back(isInside ? &module->reached[block - blocks.begin()] : nullptr);
  }
}

std::vector<BlockCoverage> Coverage::blocks() {
  std::vector<BlockCoverage> all;
  for (Module &module : modules_) {
    if (!module.blocks)
      module.split(ptx::parseModule(module.text).value_or(ptx::Module{}), module.text);
    for (size_t index = 0; index < module.blocks->size(); ++index)
      all.push_back({(*module.blocks)[index].hash, module.reached[index]});
  }
  return all;
}

} // namespace irscope::emulator
