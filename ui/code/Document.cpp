#include "ui/code/Document.h"

#include "core/Text.h"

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
  for (size_t index = 0; index < document.diff.rows.size(); ++index) {
    const DiffRow &row = document.diff.rows[index];
    document.longestLineBytes =
        std::max({document.longestLineBytes, row.before.text.size(), row.after.text.size()});
    document.lastLineNumber =
        std::max({document.lastLineNumber, row.before.number, row.after.number});
    if (row.kind == RowKind::Same)
      continue;
    if (document.hunks.empty() || document.hunks.back().end != index)
      document.hunks.push_back({index, index});
    ++document.hunks.back().end;
  }
  return std::make_shared<const Document>(std::move(document));
}

} // namespace

SharedDocument diffDocument(Diff diff, Language language) {
  return measured({.language = language, .twoSided = true, .diff = std::move(diff)});
}

SharedDocument textDocument(std::string_view text, Language language) {
  Diff diff;
  int number = 0;
  for (const std::string_view line : splitLines(text))
    diff.rows.push_back({.after = {.number = ++number, .text = expandTabs(line)}});
  return measured({.language = language, .diff = std::move(diff)});
}

} // namespace irscope::ui
