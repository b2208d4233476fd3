#include "core/query/module/llvm/ValueNumbering.h"

#include "core/ir/llvm/LlvmLexer.h"

#include <algorithm>
#include <array>
#include <set>

namespace irscope {
namespace {

/// How far through its operands an instruction is compared with another.
constexpr int depth = 4;

/// Passes add and drop these, and the value stays what it was.
constexpr std::array<std::string_view, 8> promises{"nuw",  "nsw",      "nusw",     "exact",
                                                   "nneg", "disjoint", "inbounds", "samesign"};

} // namespace

ValueNumbering::ValueNumbering(const std::vector<LlvmBlock> &blocks, const Renaming &outside) {
  std::set<std::string, std::less<>> labels;
  std::map<std::string, std::vector<Token>> operations;
  for (const LlvmBlock &block : blocks) {
    labels.insert(block.label);
    for (const std::string &instruction : block.instructions)
      if (const std::string result = resultOf(instruction); !result.empty()) {
        values_[result].block = block.label;
        operations[result] = lexLlvm(operationOf(instruction));
        if (std::ranges::count(instruction, '[') == 1)
          values_[result].handsOn = incomingValue(instruction, localNamesIn(instruction).back());
      }
  }
  const auto spelling = [&](const Token &token) {
    const std::string text(token.text);
    if (labels.contains(text) || std::ranges::count(promises, text) != 0)
      return std::string();
    return values_.contains(text)   ? std::to_string(values_.at(text).hash) + '?'
           : outside.contains(text) ? outside.at(text) + ' '
                                    : text + ' ';
  };
  for (int turn = 0; turn < depth; ++turn) {
    std::map<std::string, size_t> hashes;
    for (const auto &[name, tokens] : operations) {
      std::string text;
      for (const Token &token : tokens)
        text += spelling(token);
      hashes[name] = std::hash<std::string>()(text);
    }
    for (auto &[name, value] : values_)
      value.hash = hashes.at(hashes.contains(value.handsOn) ? value.handsOn : name);
  }
  for (const LlvmBlock &block : blocks)
    for (const std::string &name : block.definitions())
      if (values_.contains(name))
        byHash_.emplace(values_.at(name).hash, name);
}

std::optional<std::string> ValueNumbering::find(const std::string &name,
                                                const ValueNumbering &other,
                                                const std::string &label) const {
  if (!values_.contains(name))
    return std::nullopt;
  const auto alike = [&](const ValueNumbering &among, const auto &counts) {
    std::vector<std::string> names;
    for (auto [each, end] = among.byHash_.equal_range(values_.at(name).hash); each != end; ++each)
      if (counts(among.values_.at(each->second)))
        names.push_back(each->second);
    return names;
  };
  const auto isIn = [](const std::string &block) {
    return [&](const Value &value) { return value.block == block; };
  };
  const std::vector<std::string> own = alike(*this, isIn(values_.at(name).block));
  if (const auto twins = alike(other, isIn(label)); twins.size() == own.size())
    return twins[std::ranges::find(own, name) - own.begin()];
  const auto computes = [](const Value &value) { return value.handsOn.empty(); };
  const std::vector<std::string> moved = alike(other, computes);
  if (moved.size() != 1 || alike(*this, computes).size() > 1)
    return std::nullopt;
  return moved.front();
}

} // namespace irscope
