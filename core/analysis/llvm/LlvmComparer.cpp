#include "core/analysis/llvm/LlvmComparer.h"

#include "core/Text.h"
#include "core/analysis/llvm/QuickDifference.h"
#include "core/ir/Hash.h"
#include "core/ir/LlvmLexer.h"
#include "core/ir/LlvmOutline.h"
#include "core/ir/MlirLexer.h"

#include <algorithm>

namespace irscope {
namespace {

/// A module's head without its names and its layout, which a tool fills in when it reads a source.
uint64_t globalsOf(std::string_view head) {
  uint64_t hash = 0;
  for (const std::string_view line : splitLines(head))
    if (!line.empty() && !line.starts_with(';') && !line.starts_with("source_filename") &&
        !line.starts_with("target datalayout"))
      hash = mixHash(hash, spellingOf(line));
  return hash;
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
  if (differPlainly(TRY(pieces_.read(before.head)), TRY(pieces_.read(after.head))))
    return Finding::changed();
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
  return Finding{Verdict::Changed, std::string(onlyNumbersDiffer), a.numbers == b.numbers};
}

Result<bool> LlvmComparer::haveSameGlobals(const Unit &before, const Unit &after) const {
  return before.head == after.head ||
         globalsOf(TRY(pieces_.read(before.head))) == globalsOf(TRY(pieces_.read(after.head)));
}

Result<bool> LlvmComparer::haveSameDefinitions(const Unit &before, const Unit &after) {
  return before.tail == after.tail || TRY(formOf(before.tail)) == TRY(formOf(after.tail));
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
