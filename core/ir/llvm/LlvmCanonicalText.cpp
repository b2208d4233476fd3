#include "core/ir/llvm/LlvmCanonicalText.h"

#include "core/ir/llvm/LlvmCanonical.h"
#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/llvm/LlvmMeanings.h"

#include <algorithm>

namespace irscope {
namespace {

class LlvmCanonicalText : public CanonicalText {
public:
  explicit LlvmCanonicalText(std::string_view text)
      : CanonicalText(text, {.tokens = lexLlvm(text)}) {
    std::vector<Atom> atoms = llvmAtoms(outline().tokens);
    if (!text.starts_with(splicedNote))
      addMeanings(outline().tokens, atoms);
    groupByLine(std::move(atoms));
    describeLines();
    traceValues();
    // Definitions of one shape are best matched by what they hold.
    for (CodeLine &line : codeLines())
      for (const Atom &atom : line.atoms)
        line.users += atom.meaning;
  }

private:
  void describeLines() {
    uint64_t scope = 0;
    for (CodeLine &line : codeLines()) {
      const std::span<const Atom> atoms = line.atoms;
      const bool isLabel = outline().tokens[atoms.front().token].kind == TokenKind::Block;
      const size_t name = atoms.size() > 2 && atoms[1].text == "=" ? 2 : 0;
      // `tail call` is a `call`.
      const bool isTail = atoms[name].text.ends_with("tail") && name + 1 < atoms.size();
      line.operation = isLabel ? "^" : atoms[name + (isTail ? 1 : 0)].text;
      const auto symbol =
          std::ranges::find(atoms, '@', [](const Atom &atom) { return atom.text[0]; });
      if (line.operation == "define" && symbol != atoms.end())
        scope = symbol->hash;
      line.parent = line.scope = scope;
    }
  }
};

} // namespace

std::unique_ptr<CanonicalText> canonicalizeLlvm(std::string_view text) {
  return std::make_unique<LlvmCanonicalText>(text);
}

} // namespace irscope
