#include "core/query/equivalence/llvm/LlvmComparer.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/llvm/LlvmOutline.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Hash.h"
#include "core/support/Text.h"

#include <algorithm>

namespace irscope {
namespace {

/// A tool fills in these lines when it reads a source.
bool isSetOnReading(std::string_view line) {
  return line.starts_with("source_filename") || line.starts_with("target ");
}

uint64_t globalsOf(std::string_view head, bool asRead) {
  uint64_t hash = 0;
  for (const std::string_view line : splitLines(head))
    if (!line.empty() && !line.starts_with(';') && !(asRead && isSetOnReading(line)))
      hash = mixHash(hash, spellingOf(line));
  return hash;
}

/// A function may have as many loops as blocks, so a loop must not cost the function's size.
bool holdsAll(const std::vector<uint64_t> &sorted, const std::vector<uint64_t> &wanted) {
  return std::ranges::all_of(
      wanted, [&](uint64_t each) { return std::ranges::binary_search(sorted, each); });
}

VerdictDraft verdictOfRenumbering(bool neighbours, bool onlyOfLocations) {
  if (neighbours)
    return {Verdict::Changed, std::string(onlyNumbersDiffer), onlyOfLocations};
  return {Verdict::NoOp, "attribute groups and metadata are compared only by where they stand; "
                         "-print-module-scope would show what they hold"};
}

} // namespace

Result<VerdictDraft> LlvmComparer::compareCode(const Unit &before, const Unit &after,
                                               bool neighbours) {
  switch (TRY(differences_.between(before, after))) {
  case LlvmDifference::None:
    break;
  case LlvmDifference::Code:
    return VerdictDraft::changed();
  case LlvmDifference::Names:
    return VerdictDraft{Verdict::Changed, {}, true};
  case LlvmDifference::Numbers:
    return verdictOfRenumbering(neighbours, false);
  case LlvmDifference::LocationNumbers:
    return verdictOfRenumbering(neighbours, true);
  case LlvmDifference::Liveness:
    return VerdictDraft::unknown(
        "only liveness flags or debug values differ, which analyses that print "
        "no dump also edit; add -print-before-all");
  }
  return VerdictDraft();
}

Result<bool> LlvmComparer::haveSameGlobals(const Unit &before, const Unit &after,
                                           bool beforeIsSource) const {
  return before.head == after.head || globalsOf(TRY(pieces_.read(before.head)), beforeIsSource) ==
                                          globalsOf(TRY(pieces_.read(after.head)), beforeIsSource);
}

Result<bool> LlvmComparer::keepsTarget(const Unit &before, const Unit &after) const {
  const std::array heads{TRY(pieces_.read(before.head)), TRY(pieces_.read(after.head))};
  return std::ranges::all_of(splitLines(heads[0]), [&](std::string_view line) {
    return !line.starts_with("target ") || heads[1].find(line) != std::string::npos;
  });
}

Result<bool> LlvmComparer::haveSameDefinitions(const Unit &before, const Unit &after) {
  return before.tail == after.tail ||
         TRY(differences_.formOf(before.tail)) == TRY(differences_.formOf(after.tail));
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
  return holdsAll(*TRY(blocksOf(code, true)), *TRY(blocksOf(loop, true)));
}

Result<bool> LlvmComparer::holdsRenamedBlocks(const Unit &code, const Unit &loop) {
  return holdsAll(*TRY(blocksOf(code, false)), *TRY(blocksOf(loop, false)));
}

Result<std::set<std::string>> LlvmComparer::symbolsIn(const Unit &function) const {
  const std::string text = TRY(pieces_.read(function.head));
  std::set<std::string> symbols;
  for (const Token &token : lexLlvm(text))
    if (token.kind == TokenKind::Symbol)
      symbols.insert(unquote(token.text));
  return symbols;
}

} // namespace irscope
