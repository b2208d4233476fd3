#include "ui/code/Document.h"

#include "actions/text/TypedText.h"
#include "core/ir/IrLanguage.h"
#include "core/query/diff/FoldedLocations.h"
#include "core/support/Text.h"
#include "ui/common/PlainText.h"

#include <algorithm>

namespace irscope::ui {
namespace {

constexpr size_t tabStop = 4;

std::string expandTabs(std::string_view line) {
  std::string expanded;
  for (size_t tab = line.find('\t'); tab != std::string_view::npos; tab = line.find('\t')) {
    expanded += line.substr(0, tab);
    expanded.append(tabStop - expanded.size() % tabStop, ' ');
    line.remove_prefix(tab + 1);
  }
  expanded += line;
  return expanded;
}

SharedDocument measured(Document document) {
  appendSourceComments(document.diff);
  for (size_t index = 0; index < document.diff.rows.size(); ++index) {
    const DiffRow &row = document.diff.rows[index];
    document.longestLineBytes =
        std::max({document.longestLineBytes, row.before.text.size(), row.after.text.size()});
    document.lastLineNumber =
        std::max({document.lastLineNumber, row.before.number, row.after.number});
    if (row.kind == RowKind::Same) {
      if (row.before.explainsChange || row.after.explainsChange)
        document.explainingRows.push_back(index);
      continue;
    }
    if (document.hunks.empty() || document.hunks.back().end != index)
      document.hunks.push_back({index, index});
    ++document.hunks.back().end;
  }
  return std::make_shared<const Document>(std::move(document));
}

} // namespace

std::optional<size_t> Document::rowOf(int number, Side side) const {
  // A line's row is never before its number.
  for (size_t row = number - 1; row < diff.rows.size(); ++row)
    if (line(row, side).number == number)
      return row;
  return std::nullopt;
}

std::string_view Document::code(size_t row, Side side) const {
  const DiffLine &one = line(row, side);
  return std::string_view(one.text).substr(0, one.text.size() - sourceComment(diff, one).size());
}

std::optional<size_t> Document::rowWith(std::string_view trimmed) const {
  const std::string folded = withoutSpellings(
      trimmed, irLanguage(language).findLocations(trimmed).value_or(TextLocations()));
  const auto isSought = [&](size_t row, Side side) {
    return isAnyOf(trim(code(row, side)), {trimmed, folded});
  };
  std::optional<size_t> first;
  for (size_t index = 0; index < diff.rows.size(); ++index) {
    const DiffRow &row = diff.rows[index];
    if (!isSought(index, Side::After) && !isSought(index, Side::Before))
      continue;
    if (row.kind != RowKind::Same)
      return index;
    first = first.value_or(index);
  }
  return first;
}

std::string Document::text(Side side) const {
  std::string joined;
  for (size_t row = 0; row < diff.rows.size(); ++row)
    if (line(row, side).number != 0)
      joined.append(code(row, side)).push_back('\n');
  return joined;
}

SharedDocument diffDocument(Diff diff, Language language) {
  return measured({.language = language, .twoSided = true, .diff = std::move(diff)});
}

SharedDocument textDocument(std::string_view text, Language language) {
  Diff diff;
  const std::vector<std::string_view> lines = splitLines(text);
  diff.rows.reserve(lines.size());
  for (int number = 0; const std::string_view line : lines)
    diff.rows.push_back({.after = {.number = ++number, .text = expandTabs(line)}});
  return measured({.language = language, .diff = std::move(diff)});
}

SharedDocument sourceDocument(std::string_view text) {
  Document document = *textDocument(text, Language::Plain);
  document.isSource = true;
  return std::make_shared<const Document>(std::move(document));
}

SharedDocument textDocument(Diff lines, Language language) {
  for (DiffRow &row : lines.rows)
    if (row.after.text.find('\t') != std::string::npos)
      row.after.text = expandTabs(row.after.text);
  return measured({.language = language, .diff = std::move(lines)});
}

std::vector<Place> searchDocument(const Document &document, std::string_view needle, size_t limit) {
  std::vector<Place> places;
  for (size_t row = 0; row < document.diff.rows.size() && !needle.empty(); ++row) {
    for (const Side side : {Side::Before, Side::After}) {
      const std::string_view text = document.line(row, side).text;
      for (size_t at = findTyped(text, needle); at != std::string_view::npos;
           at = findTyped(text, needle, at + needle.size())) {
        if (places.size() == limit)
          return places;
        places.push_back({row, side, {at, at + needle.size()}});
      }
    }
  }
  return places;
}

} // namespace irscope::ui
