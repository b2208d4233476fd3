#include "core/ir/mlir/ValueNames.h"

#include "core/support/FlatMap.h"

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

  /// Each distinct name has one in `visible_`.
  size_t slotOf(size_t token) {
    const auto [entry, isNew] = slots_.try_emplace(tokens_[token].text, visible_.size());
    if (isNew)
      visible_.push_back(noDefinition);
    return entry->second;
  }

  void define(size_t token) {
    const size_t slot = slotOf(token);
    shadowed_.emplace_back(slot, visible_[slot]);
    visible_[slot] = definitions_[token] = token;
  }

  void defineAll(TokenRange range) {
    for (size_t token = range.begin; token < range.end; ++token)
      if (isName(token))
        define(token);
  }

  void leaveScope(size_t mark) {
    for (; shadowed_.size() > mark; shadowed_.pop_back())
      visible_[shadowed_.back().first] = shadowed_.back().second;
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
        const size_t slot = slotOf(token);
        definitions_[token] = visible_[slot];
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
  FlatMap<std::string_view, size_t> slots_;
  std::vector<uint32_t> visible_;
  std::vector<std::pair<size_t, uint32_t>> shadowed_;
};

} // namespace

std::vector<uint32_t> resolveNames(const Outline &outline) {
  return NameResolver(outline).resolve(outline.operations);
}

} // namespace irscope
