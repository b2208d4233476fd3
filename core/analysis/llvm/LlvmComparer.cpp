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

/// A line without the liveness flags that the analyses for register allocation write.
std::string withoutLiveness(std::string_view line) {
  std::string plain(withoutSlotIndex(line));
  for (const std::string_view word : {"killed ", "dead ", "undef ", ", TracksDebugUserValues"})
    for (size_t at = plain.find(word); at != std::string::npos; at = plain.find(word, at))
      plain.erase(at, word.size());
  return plain;
}

/// Those analyses also set debug values aside.
bool sameButForAnalyses(std::vector<std::string_view> a, std::vector<std::string_view> b) {
  for (std::vector<std::string_view> *lines : {&a, &b})
    std::erase_if(*lines, [](std::string_view line) {
      return trim(withoutSlotIndex(line)).starts_with("DBG_");
    });
  return std::ranges::equal(a, b, [](std::string_view x, std::string_view y) {
    return x == y || withoutLiveness(x) == withoutLiveness(y);
  });
}

Finding judgeRenumbering(bool neighbours, bool onlyOfLocations) {
  if (neighbours)
    return {Verdict::Changed, std::string(onlyNumbersDiffer), onlyOfLocations};
  return {Verdict::NoOp, "attribute groups and metadata are compared only by where they stand; "
                         "-print-module-scope would show what they hold"};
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
  const QuickDifference quick =
      findQuickDifference(TRY(pieces_.read(before.head)), TRY(pieces_.read(after.head)));
  if (quick == QuickDifference::Code)
    return Finding::changed();
  if (quick != QuickDifference::Unclear)
    return judgeRenumbering(neighbours, quick == QuickDifference::LocationNumbers);
  const LlvmForm a = TRY(formOf(before.head));
  const LlvmForm b = TRY(formOf(after.head));
  if (a.code != b.code)
    return Finding::changed();
  if (a.names != b.names || a.locations != b.locations)
    return Finding{Verdict::Changed, {}, true};
  return a == b ? Finding() : judgeRenumbering(neighbours, a.numbers == b.numbers);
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
  if (afterText.find("\n0B\t") != std::string::npos && sameButForAnalyses(a, b))
    return Finding::unknown("only liveness flags or debug values differ, which analyses that print "
                            "no dump also edit; add -print-before-all");
  return Finding::changed();
}

Result<const std::vector<uint64_t> *> LlvmComparer::blocksOf(const Unit &unit, bool withNames) {
  const auto [entry, isNew] = blocks_[withNames ? 1 : 0].try_emplace(unit.head);
  std::vector<uint64_t> &hashes = entry->second;
  if (!isNew)
    return &hashes;
  const std::string text = TRY(pieces_.read(unit.head));
  for (const std::string_view block : splitBlocks(text))
    hashes.push_back(withNames ? spellingOf(block) : shapeOf(block));
  std::ranges::sort(hashes);
  // A loop's dump repeats an exit block for each way to it.
  hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
  return &hashes;
}

Result<bool> LlvmComparer::holdsBlocks(const Unit &code, const Unit &loop) {
  return std::ranges::includes(*TRY(blocksOf(code, true)), *TRY(blocksOf(loop, true)));
}

Result<bool> LlvmComparer::holdsRenamedBlocks(const Unit &code, const Unit &loop) {
  return std::ranges::includes(*TRY(blocksOf(code, false)), *TRY(blocksOf(loop, false)));
}

Result<bool> LlvmComparer::mentions(const Unit &function, std::string_view symbol) const {
  const std::string text = TRY(pieces_.read(function.head));
  return std::ranges::any_of(lexLlvm(text), [&](const Token &token) {
    return token.kind == TokenKind::Symbol && unquote(token.text) == symbol;
  });
}

} // namespace irscope
