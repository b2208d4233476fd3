#include "core/query/history/LineTracker.h"

#include "core/ir/IrLanguage.h"
#include "core/ir/llvm/LlvmCanonical.h"
#include "core/query/diff/StageDiff.h"
#include "core/support/Hash.h"
#include "core/support/Text.h"

#include <algorithm>
#include <utility>

namespace irscope {
namespace {

LineOrigin originOf(const Version &version) {
  return {version.stage, version.cause == Cause::Spelling ? Cause::Doubt : version.cause};
}

} // namespace

Result<void> LineTracker::take(SymbolId id, Language language, const Version &version) {
  Tracked &tracked = symbols_[id];
  if (version.isFragment())
    return takeFragment(tracked, version);
  Tracked old = std::exchange(tracked, {TRY(text_.withAliases(version))});
  tracked.lines.resize(splitLines(tracked.text.text).size() - tracked.text.aliasLines);
  const auto lineIn = [](Tracked &side, const DiffLine &line) {
    const int number = line.number - side.text.aliasLines;
    return number > 0 ? &side.lines[number - 1] : nullptr;
  };
  const Diff diff =
      TRY(diffTexts(old.text.text, tracked.text.text, DiffMode::Structural, language));
  for (const DiffRow &row : diff.rows) {
    LineHistory *before = lineIn(old, row.before);
    LineHistory *after = lineIn(tracked, row.after);
    if (before != nullptr && after != nullptr)
      *after = std::move(*before);
    if (row.kind == RowKind::Removed && before != nullptr) {
      const auto [entry, isNew] =
          removed_.try_emplace(irLanguage(language).shapeOfLine(row.before.text));
      entry->second = isNew ? std::move(*before) : LineHistory();
    }
    if (row.kind == RowKind::Same || after == nullptr)
      continue;
    const uint64_t shape = irLanguage(language).shapeOfLine(row.after.text);
    if (const auto edit = old.loopEdits.find(shape); edit != old.loopEdits.end())
      after->push_back(edit->second);
    else if (after->empty() || version.cause != Cause::Spelling)
      after->push_back(originOf(version));
    if (row.kind == RowKind::Added && version.cause != Cause::FirstSight)
      added_.emplace_back(shape, after);
  }
  return {};
}

Result<void> LineTracker::takeFragment(Tracked &tracked, const Version &version) {
  const Result<Diff> diff = diffStage(trace_, version.stage, Extent::Unit, DiffMode::Structural);
  if (!diff && diff.error().kind != ErrorKind::Unsupported)
    return tl::unexpected(diff.error());
  if (diff && version.cause == Cause::Pass) {
    // The diff's own lines lack their locations, which are part of a shape.
    const std::string text = TRY(comparableText(trace_, version.stage, Side::After, Extent::Unit));
    const std::vector<std::string_view> lines = splitLines(text);
    for (const DiffRow &row : diff->rows)
      if (row.kind == RowKind::Added || row.kind == RowKind::Modified)
        tracked.loopEdits[shapeOf(lines[row.after.number - 1])] = originOf(version);
  }
  return {};
}

void LineTracker::endDump() {
  for (const auto &[shape, line] : added_)
    if (const auto earlier = removed_.find(shape); earlier != removed_.end())
      line->insert(line->begin(), earlier->second.begin(), earlier->second.end());
  added_.clear();
  // Unlike clear(), this does not cost the size of the largest dump each time.
  removed_ = decltype(removed_)();
}

void LineTracker::blameLoop(SymbolId id, std::span<const std::string_view> lines,
                            std::span<LineHistory> histories) {
  const Tracked &tracked = symbols_[id];
  std::unordered_map<uint64_t, size_t> bySpelling;
  std::unordered_map<uint64_t, size_t> byShape;
  for (size_t number = 0; const std::string_view line : splitLines(tracked.text.text)) {
    bySpelling.try_emplace(spellingOf(line), number);
    byShape.try_emplace(shapeOf(line), number++);
  }
  for (size_t i = 0; i < lines.size(); ++i) {
    const uint64_t shape = shapeOf(lines[i]);
    if (!histories[i].empty() || shape == shapeOf({}))
      continue;
    if (const auto same = bySpelling.find(spellingOf(lines[i])); same != bySpelling.end())
      histories[i] = tracked.lines[same->second];
    else if (const auto edit = tracked.loopEdits.find(shape); edit != tracked.loopEdits.end())
      histories[i] = {edit->second};
    else if (const auto alike = byShape.find(shape); alike != byShape.end())
      histories[i] = tracked.lines[alike->second];
  }
}

} // namespace irscope
