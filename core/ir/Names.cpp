#include "core/ir/Names.h"

#include <unordered_map>

namespace irscope {
namespace {

class NameResolver {
public:
  explicit NameResolver(const Outline &outline)
      : tokens_(outline.tokens), definitions_(tokens_.size(), noDefinition) {}

  std::vector<uint32_t> resolve(const std::vector<Operation> &operations) && {
    resolveRegion({}, operations);
    return std::move(definitions_);
  }

private:
  bool isName(size_t token) const {
    return tokens_[token].kind == TokenKind::Value || tokens_[token].kind == TokenKind::Block;
  }

  uint32_t &visible(size_t token) {
    return scope_.try_emplace(tokens_[token].text, noDefinition).first->second;
  }

  void define(size_t token) {
    uint32_t &slot = visible(token);
    shadowed_.emplace_back(&slot, slot);
    slot = definitions_[token] = token;
  }

  void defineAll(TokenRange range) {
    for (size_t token = range.begin; token < range.end; ++token)
      if (isName(token))
        define(token);
  }

  void leaveScope(size_t mark) {
    for (; shadowed_.size() > mark; shadowed_.pop_back())
      *shadowed_.back().first = shadowed_.back().second;
  }

  void resolveRegion(std::span<const TokenRange> labels, const std::vector<Operation> &operations) {
    const size_t mark = shadowed_.size();
    // Branches and graph regions use names before their definitions.
    for (const TokenRange label : labels)
      defineAll(label);
    for (const Operation &op : operations)
      defineAll({op.tokens.begin, op.nameToken});
    for (const Operation &op : operations)
      resolveOperation(op);
    leaveScope(mark);
  }

  void resolveOperation(const Operation &op) {
    const size_t mark = shadowed_.size();
    const auto resolveUpTo = [&](size_t token, size_t end) {
      for (; token < end; ++token) {
        if (!isName(token))
          continue;
        definitions_[token] = visible(token);
        if (definitions_[token] == noDefinition && !op.regions.empty())
          define(token);
      }
    };
    size_t next = op.nameToken;
    for (const Region &region : op.regions) {
      resolveUpTo(next, region.tokens.begin);
      resolveRegion(region.labels, region.operations);
      next = region.tokens.end;
    }
    resolveUpTo(next, op.tokens.end);
    leaveScope(mark);
  }

  const std::vector<Token> &tokens_;
  std::vector<uint32_t> definitions_;
  std::unordered_map<std::string_view, uint32_t> scope_;
  std::vector<std::pair<uint32_t *, uint32_t>> shadowed_;
};

} // namespace

std::vector<uint32_t> resolveNames(const Outline &outline) {
  return NameResolver(outline).resolve(outline.operations);
}

} // namespace irscope
