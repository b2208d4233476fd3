#include "core/ir/llvm/LlvmMeanings.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/support/Hash.h"

namespace irscope {

LlvmMeanings::LlvmMeanings(std::span<const Token> tokens, bool withDistinct) : tokens_(tokens) {
  for (size_t i = 0; i + 3 < tokens.size(); ++i) {
    if (!isNumbered(tokens[i]) || !tokens[i + 1].is("="))
      continue;
    const bool isDistinct = tokens[i + 2].is("distinct");
    if ((withDistinct || !isDistinct) && !tokens[i + (isDistinct ? 3 : 2)].text.starts_with("!DI"))
      values_.emplace(tokens[i].text, i + 2);
  }
}

uint32_t LlvmMeanings::of(std::string_view name, int depth) {
  constexpr int maxDepth = 100;
  const auto value = values_.find(name);
  if (value == values_.end() || depth > maxDepth)
    return 0;
  // A node that refers to itself finds the 0.
  const auto [known, isNew] = meanings_.try_emplace(name, 0);
  uint32_t &meaning = known->second;
  uint64_t hash = 0;
  for (size_t i = value->second; isNew && i < tokens_.size() && !tokens_[i].startsLine; ++i)
    hash = mixHash(hash, isNumbered(tokens_[i]) ? of(tokens_[i].text, depth + 1)
                                                : hashText(tokens_[i].text));
  if (isNew)
    meaning = static_cast<uint32_t>(hash) | 1;
  return meaning;
}

void addMeanings(std::span<const Token> tokens, std::span<Atom> atoms) {
  LlvmMeanings meanings(tokens, /*withDistinct=*/false);
  for (Atom &atom : atoms)
    if (atom.kind == AtomKind::Distinct)
      atom.meaning = meanings.of(atom.text);
}

} // namespace irscope
