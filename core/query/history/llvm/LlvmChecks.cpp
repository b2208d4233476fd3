#include "core/query/history/llvm/LlvmChecks.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/llvm/LlvmOutline.h"
#include "core/query/module/llvm/LlvmBlock.h"
#include "core/support/Text.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

namespace irscope {
namespace {

constexpr size_t none = SIZE_MAX;

std::string_view opcodeOf(std::string_view instruction) {
  const std::string_view operation = operationOf(instruction);
  return operation.substr(0, operation.find_first_of(" ,\n"));
}

bool isTerminator(std::string_view instruction) {
  return isAnyOf(opcodeOf(instruction),
                 {"ret", "br", "switch", "indirectbr", "invoke", "callbr", "resume", "catchswitch",
                  "catchret", "cleanupret", "unreachable"});
}

/// Types have names like those of values, and may have the same.
bool isOperand(std::span<const Token> tokens, size_t i) {
  if (tokens[i].kind != TokenKind::Value || i == 0 ||
      isAnyOf(tokens[i - 1].text,
              {"(", "{", "x", "to", "label", "alloca", "inalloca", "load", "atomic", "volatile",
               "getelementptr", "inbounds", "nuw", "nusw", "landingpad"}))
    return false;
  return i + 1 == tokens.size() || tokens[i + 1].startsLine ||
         isAnyOf(tokens[i + 1].text, {",", ")", "(", "[", "to"});
}

/// Debug information may refer to a value anywhere.
std::string withoutDebugInfo(std::string_view function) {
  std::string code;
  for (const std::string_view line : splitLines(function))
    if (!trim(line).starts_with("#dbg_") && line.find("(metadata ") == std::string_view::npos)
      (code += line) += '\n';
  return code;
}

class Checker {
public:
  Checker(std::string_view function, bool isLoop) : isLoop_(isLoop) {
    const std::string code = withoutDebugInfo(function);
    for (const std::string_view text : splitBlocks(code))
      blocks_.push_back(LlvmBlock::read(text));
    for (size_t block = 0; block < blocks_.size(); ++block) {
      labels_[blocks_[block].label] = block;
      for (size_t place = 0; const std::string &instruction : blocks_[block].instructions)
        definitions_[resultOf(instruction)] = {block, place++};
    }
    successors_.resize(blocks_.size());
    predecessors_.resize(blocks_.size());
    for (size_t block = 0; block < blocks_.size(); ++block)
      for (const std::string &label : blocks_[block].successors())
        if (const auto target = labels_.find(label); target != labels_.end()) {
          successors_[block].push_back(target->second);
          predecessors_[target->second].push_back(block);
        }
  }

  bool isSound() {
    if (blocks_.empty())
      return true;
    if (!isLoop_ && !predecessors_.front().empty())
      return false;
    findDominators();
    for (size_t block = 0; block < blocks_.size(); ++block)
      if (!isSound(block))
        return false;
    return true;
  }

private:
  struct Place {
    size_t block = 0;
    size_t instruction = 0;
  };

  std::vector<size_t> postOrder() const {
    std::vector<size_t> order;
    std::vector<bool> seen(blocks_.size());
    seen[0] = true;
    for (std::vector<std::pair<size_t, size_t>> path{{0, 0}}; !path.empty();) {
      const size_t block = path.back().first;
      if (const size_t edge = path.back().second++; edge == successors_[block].size()) {
        order.push_back(block);
        path.pop_back();
      } else if (const size_t next = successors_[block][edge]; !seen[next]) {
        seen[next] = true;
        path.emplace_back(next, 0);
      }
    }
    return order;
  }

  /// As in Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm".
  void findDominators() {
    const std::vector<size_t> order = postOrder();
    ranks_.assign(blocks_.size(), none);
    for (size_t rank = 0; rank < order.size(); ++rank)
      ranks_[order[rank]] = rank;
    dominators_.assign(blocks_.size(), none);
    dominators_[0] = 0;
    for (bool changed = true; std::exchange(changed, false);)
      for (size_t rank = order.size() - 1; rank-- > 0;) {
        size_t dominator = none;
        for (const size_t predecessor : predecessors_[order[rank]])
          if (dominators_[predecessor] != none)
            dominator = dominator == none ? predecessor : commonDominator(dominator, predecessor);
        changed |= std::exchange(dominators_[order[rank]], dominator) != dominator;
      }
  }

  size_t commonDominator(size_t a, size_t b) const {
    while (a != b) {
      size_t &lower = ranks_[a] < ranks_[b] ? a : b;
      lower = dominators_[lower];
    }
    return a;
  }

  /// Code that nothing reaches may use any value.
  bool isAvailable(std::string_view value, Place use) const {
    const auto found = definitions_.find(std::string(value));
    if (found == definitions_.end() || ranks_[use.block] == none)
      return true;
    const Place definition = found->second;
    if (definition.block == use.block)
      return definition.instruction < use.instruction;
    return ranks_[definition.block] != none &&
           commonDominator(definition.block, use.block) == definition.block;
  }

  bool isSoundPhi(std::span<const Token> tokens, size_t block) const {
    std::vector<size_t> sources;
    int depth = 0;
    for (size_t i = 3; i < tokens.size(); ++i) {
      depth += tokens[i].nesting();
      if (depth != 0 || !tokens[i].is("]") || !tokens[i - 2].is(","))
        continue;
      // An entry block's number is not printed.
      const auto labelled = labels_.find(std::string(tokens[i - 1].text));
      sources.push_back(labelled == labels_.end() ? 0 : labelled->second);
      if (tokens[i - 3].kind == TokenKind::Value && (!isLoop_ || labelled != labels_.end()) &&
          !isAvailable(tokens[i - 3].text, {sources.back(), none}))
        return false;
    }
    if (isLoop_)
      return sources.size() == blocks_[block].statedPredecessors.size();
    std::ranges::sort(sources);
    return sources == predecessors_[block];
  }

  bool isSound(size_t block) const {
    const std::vector<std::string> &instructions = blocks_[block].instructions;
    bool phisEnded = false;
    for (size_t place = 0; place < instructions.size(); ++place) {
      const std::string &instruction = instructions[place];
      const std::vector<Token> tokens = lexLlvm(instruction);
      const bool isPhi = opcodeOf(instruction) == "phi";
      phisEnded |= !isPhi;
      if (isTerminator(instruction) != (place + 1 == instructions.size()) ||
          std::ranges::count(tokens, "badref", &Token::text) > 0 ||
          (isPhi && (phisEnded || !isSoundPhi(tokens, block))))
        return false;
      for (size_t i = 0; !isPhi && i < tokens.size(); ++i)
        if (isOperand(tokens, i) && !isAvailable(tokens[i].text, {block, place}))
          return false;
    }
    return !instructions.empty();
  }

  bool isLoop_;
  std::vector<LlvmBlock> blocks_;
  std::unordered_map<std::string, size_t> labels_;
  std::unordered_map<std::string, Place> definitions_;
  /// One for each edge. The predecessors are in order.
  std::vector<std::vector<size_t>> successors_;
  std::vector<std::vector<size_t>> predecessors_;
  /// A block's place in the post-order, and its immediate dominator; none where it is not reached.
  std::vector<size_t> ranks_;
  std::vector<size_t> dominators_;
};

} // namespace

bool isStructuralRule(std::string_view message) {
  return message.ends_with("does not have terminator!") ||
         isAnyOf(message,
                 {"Instruction does not dominate all uses!",
                  "Only PHI nodes may reference their own value!",
                  "PHI nodes not grouped at top of basic block!",
                  "PHINode should have one entry for each predecessor of its parent basic block!",
                  "PHI node entries do not match predecessors!",
                  "Terminator found in the middle of a basic block!",
                  "Entry block to function must not have predecessors!",
                  "Instruction referencing instruction not embedded in a basic block!"});
}

bool breaksStructuralRule(std::string_view function) {
  return !Checker(function, false).isSound();
}

bool loopBreaksStructuralRule(std::string_view loop) {
  return !Checker(loop, true).isSound();
}

} // namespace irscope
