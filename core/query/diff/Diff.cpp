#include "core/query/diff/Diff.h"

#include "core/ir/IrLanguage.h"
#include "core/query/diff/Marks.h"
#include "core/query/diff/SharedUnits.h"

#include <future>
#include <unordered_set>

namespace irscope {
namespace {

/// Walks down the lines of one side.
class LineCursor {
public:
  explicit LineCursor(const CanonicalText &side) : side_(side) {}

  /// Whether the next line is one that is not compared, such as an alias definition.
  bool atAside() const {
    return line_ <
           (code_ < side_.code().size() ? side_.code()[code_].number : side_.lines().size());
  }
  size_t nextCodeLine() const { return code_; }

  DiffLine take() {
    const std::string_view text = side_.lines()[line_];
    skip();
    return {static_cast<int>(line_), std::string(text)};
  }
  void skip() {
    code_ += atAside() ? 0 : 1;
    ++line_;
  }

private:
  const CanonicalText &side_;
  size_t line_ = 0;
  size_t code_ = 0;
};

std::vector<DiffRow> layOutRows(const CanonicalText &beforeSide, const CanonicalText &afterSide,
                                const LinePairing &pairing) {
  std::vector<DiffRow> rows;
  LineCursor before(beforeSide);
  LineCursor after(afterSide);
  const auto advanceTo = [&](Match end) {
    while (true) {
      if (before.atAside() || after.atAside())
        rows.push_back({RowKind::Same, before.atAside() ? before.take() : DiffLine(),
                        after.atAside() ? after.take() : DiffLine()});
      else if (before.nextCodeLine() < end.before)
        rows.push_back({RowKind::Removed, before.take(), {}});
      else if (after.nextCodeLine() < end.after)
        rows.push_back({RowKind::Added, {}, after.take()});
      else
        return;
    }
  };
  for (const Match pair : pairing.pairs()) {
    advanceTo(pair);
    rows.push_back(comparePair(beforeSide, afterSide, pairing, pair));
    before.skip();
    after.skip();
  }
  advanceTo({beforeSide.code().size(), afterSide.code().size()});
  return rows;
}

/// Flags the lines that define the aliases named in one side's changes.
void flagExplainingLines(std::vector<DiffRow> &rows, const CanonicalText &side,
                         DiffLine DiffRow::*which, const IrLanguage &language) {
  if (side.outline().aliases.empty())
    return;
  std::unordered_set<std::string_view> named;
  const auto noteAliases = [&](std::string_view text, bool withLocations) {
    for (const Token &token : language.lex(text)) {
      const std::span<const Token> value = side.aliasValue(token);
      if (!value.empty() && (withLocations || !value.front().is("loc")))
        named.insert(token.text);
    }
  };
  for (const DiffRow &row : rows) {
    const std::string_view text = (row.*which).text;
    if (row.kind == RowKind::Added || row.kind == RowKind::Removed)
      noteAliases(text, false);
    for (const ByteRange mark : (row.*which).marks)
      noteAliases(text.substr(mark.begin, mark.end - mark.begin), true);
  }

  std::unordered_set<size_t> numbers;
  for (const AliasDefinition &alias : side.outline().aliases)
    if (named.contains(alias.name))
      numbers.insert(side.lineOf(alias.name) + 1);
  for (DiffRow &row : rows)
    (row.*which).explainsChange = numbers.contains((row.*which).number);
}

Result<Diff> diffEveryLine(std::string_view before, std::string_view after, DiffMode mode,
                           Language language) {
  constexpr size_t worthAThread = 64 << 10;
  const auto prepare = [&](std::string_view text) -> Result<std::unique_ptr<CanonicalText>> {
    if (mode != DiffMode::Text)
      return irLanguage(language).canonicalize(text);
    return CanonicalText::ofLines(text, irLanguage(language));
  };
  auto other = std::async(after.size() < worthAThread ? std::launch::deferred : std::launch::async,
                          prepare, after);
  const std::unique_ptr<CanonicalText> beforeSide = TRY(prepare(before));
  const std::unique_ptr<CanonicalText> afterSide = TRY(other.get());
  const LinePairing pairing(*beforeSide, *afterSide);
  Diff diff{.rows = layOutRows(*beforeSide, *afterSide, pairing), .coarse = pairing.isCoarse()};
  flagExplainingLines(diff.rows, *beforeSide, &DiffRow::before, irLanguage(language));
  flagExplainingLines(diff.rows, *afterSide, &DiffRow::after, irLanguage(language));
  diff.countChanges();
  return diff;
}

} // namespace

void Diff::countChanges() {
  const auto count = [&](RowKind kind) {
    return static_cast<int>(std::ranges::count(rows, kind, &DiffRow::kind));
  };
  linesRemoved = count(RowKind::Removed) + count(RowKind::Modified);
  linesAdded = count(RowKind::Added) + count(RowKind::Modified);
}

Result<Diff> diffTexts(std::string_view before, std::string_view after, DiffMode mode,
                       Language language) {
  const auto compare = [&](std::string_view left, std::string_view right) {
    return diffEveryLine(left, right, mode, language);
  };
  if (std::optional<Diff> diff =
          diffAroundSharedUnits(before, after, irLanguage(language), compare))
    return std::move(*diff);
  return compare(before, after);
}

} // namespace irscope
