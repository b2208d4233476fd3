#include "core/analysis/llvm/LlvmComparer.h"

#include "core/Text.h"
#include "core/ir/LlvmLexer.h"
#include "core/ir/LlvmOutline.h"
#include "core/ir/MlirLexer.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

/// What a module says beside its functions, whatever its numbering: its types, globals, named
/// metadata and string attributes.
std::set<uint64_t> factsOf(std::string_view surroundings) {
  std::set<uint64_t> facts;
  for (const std::string_view line : splitLines(surroundings)) {
    if (line.starts_with("attributes ")) {
      const size_t strings = line.find('"');
      if (strings != std::string_view::npos)
        facts.insert(hashText(line.substr(strings)));
    } else if (line.find_first_of("@%$!") == 0 && !isNumbered(LlvmLexer(line).next())) {
      facts.insert(spellingOf(line));
    }
  }
  return facts;
}

/// The lines without what the analyses for register allocation write: liveness flags, and the debug
/// values that they set aside.
std::vector<std::string> withoutAnalyses(std::span<const std::string_view> lines) {
  std::vector<std::string> kept;
  for (const std::string_view line : lines) {
    if (trim(withoutSlotIndex(line)).starts_with("DBG_"))
      continue;
    std::string &plain = kept.emplace_back(withoutSlotIndex(line));
    for (const std::string_view word : {"killed ", "dead ", "undef ", ", TracksDebugUserValues"})
      for (size_t at = plain.find(word); at != std::string::npos; at = plain.find(word, at))
        plain.erase(at, word.size());
  }
  return kept;
}

} // namespace

Result<LlvmForm> LlvmComparer::formOf(PieceId piece) {
  if (!forms_.contains(piece))
    forms_.emplace(piece, LlvmForm::of(TRY(pieces_.read(piece))));
  return forms_.at(piece);
}

Result<Finding> LlvmComparer::compareCode(const Unit &before, const Unit &after, bool neighbours) {
  if (before.head == after.head)
    return Finding();
  const LlvmForm a = TRY(formOf(before.head));
  const LlvmForm b = TRY(formOf(after.head));
  if (a.code != b.code)
    return Finding::changed();
  if (a.names != b.names || a.locations != b.locations)
    return Finding{Verdict::Changed, {}, true};
  if (a == b)
    return Finding();
  if (!neighbours)
    return Finding{Verdict::NoOp, "attribute groups and metadata are compared only by where they "
                                  "stand; -print-module-scope would show what they hold"};
  return Finding{Verdict::Changed,
                 "only the numbers of attribute groups or metadata differ, so what they hold has "
                 "changed; -print-module-scope would show how",
                 a.numbers == b.numbers};
}

Result<Finding> LlvmComparer::compareSurroundings(const Unit &before, const Unit &after,
                                                  bool neighbours) {
  if (before.head == after.head && before.tail == after.tail)
    return Finding();
  const bool same =
      neighbours ? TRY(formOf(before.head)) == TRY(formOf(after.head)) &&
                       TRY(formOf(before.tail)) == TRY(formOf(after.tail))
                 : factsOf(TRY(pieces_.read(before.head)) + TRY(pieces_.read(before.tail))) ==
                       factsOf(TRY(pieces_.read(after.head)) + TRY(pieces_.read(after.tail)));
  return same ? Finding() : Finding::changed();
}

Result<Finding> LlvmComparer::compareMachineCode(const Unit &before, const Unit &after) const {
  if (before.head == after.head)
    return Finding();
  const std::string beforeText = TRY(pieces_.read(before.head));
  const std::string afterText = TRY(pieces_.read(after.head));
  const std::vector<std::string_view> a = splitLines(trim(beforeText));
  const std::vector<std::string_view> b = splitLines(trim(afterText));
  if (std::ranges::equal(a, b, {}, withoutSlotIndex, withoutSlotIndex))
    return Finding();
  // Those analyses need slot indexes.
  if (afterText.find("\n0B\t") != std::string::npos && withoutAnalyses(a) == withoutAnalyses(b))
    return Finding::unknown("only liveness flags or debug values differ, which analyses that print "
                            "no dump also edit; add -print-before-all");
  return Finding::changed();
}

Result<const LlvmComparer::Blocks *> LlvmComparer::blocksOf(const Unit &unit) {
  if (const auto found = blocks_.find(unit.head); found != blocks_.end())
    return &found->second;
  const std::string text = TRY(pieces_.read(unit.head));
  Blocks &blocks = blocks_[unit.head];
  for (const std::string_view block : splitBlocks(text)) {
    blocks.spellings.push_back(spellingOf(block));
    blocks.shapes.push_back(shapeOf(block));
  }
  std::ranges::sort(blocks.spellings);
  std::ranges::sort(blocks.shapes);
  // A loop's dump repeats an exit block for each way to it.
  blocks.spellings.erase(std::ranges::unique(blocks.spellings).begin(), blocks.spellings.end());
  blocks.shapes.erase(std::ranges::unique(blocks.shapes).begin(), blocks.shapes.end());
  return &blocks;
}

Result<bool> LlvmComparer::holdsBlocks(const Unit &code, const Unit &loop) {
  return std::ranges::includes(TRY(blocksOf(code))->spellings, TRY(blocksOf(loop))->spellings);
}

Result<bool> LlvmComparer::holdsRenamedBlocks(const Unit &code, const Unit &loop) {
  return std::ranges::includes(TRY(blocksOf(code))->shapes, TRY(blocksOf(loop))->shapes);
}

Result<bool> LlvmComparer::mentions(const Unit &function, std::string_view symbol) const {
  const std::string text = TRY(pieces_.read(function.head));
  return std::ranges::any_of(lexLlvm(text), [&](const Token &token) {
    return token.kind == TokenKind::Symbol && unquote(token.text) == symbol;
  });
}

} // namespace irscope
