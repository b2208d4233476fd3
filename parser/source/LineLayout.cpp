#include "parser/source/LineLayout.h"

#include "core/support/Text.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr size_t sampleBytes = 64 << 10;
constexpr size_t tellingLines = 4;

constexpr std::string_view noBreakSpace = "\u00a0";

/// No printer writes a no-break space, but another program or a person's string may mean one.
std::string withPlainSpaces(std::string_view lines, bool everywhere) {
  static const RE2 space(R"(\x{a0})");
  std::string all;
  while (!lines.empty()) {
    const std::string_view line = firstLineOf(lines);
    lines.remove_prefix(line.size());
    std::string plain(line);
    const bool isLayout =
        RE2::GlobalReplace(&plain, space, " ") > 0 &&
        (everywhere || findHeaderWords(plain) != none ||
         (!isProse(plain) &&
          std::ranges::count(line.substr(0, line.find(noBreakSpace)), '"') % 2 == 0));
    all += isLayout ? plain : line;
  }
  return all;
}

/// Whether every second line is blank, from the second on.
bool isDoubleSpaced(std::span<const Row> rows) {
  for (size_t i = 1; i < rows.size(); i += 2)
    if (!trim(rows[i].text).empty())
      return false;
  return rows.size() >= 2 * tellingLines;
}

} // namespace

Layout::Layout(std::string_view sample, RowJoiner::Notice onWrapping)
    : joiner_(std::move(onWrapping)) {
  const size_t header = findHeaderWords(sample);
  const size_t start = sample.rfind('\n', header) + 1;
  std::string dumps(sample.substr(start, header - start + sampleBytes));
  dumps.resize(dumps.rfind('\n') + 1);

  static const RE2 asLayout(R"((?m)^[^"\n]*\x{a0}[ \x{a0}%]|IR\x{a0}Dump)");
  hasNoBreakSpaces_ = RE2::PartialMatch(dumps, asLayout);
  if (hasNoBreakSpaces_)
    dumps = withPlainSpaces(dumps, true);
  const std::vector<std::string_view> lines = splitLines(dumps);
  isPadded_ = 2 * std::ranges::count_if(lines,
                                        [](std::string_view line) {
                                          return line.ends_with(' ') || line.ends_with('\t');
                                        }) >
              std::ssize(lines);
  prefix_.emplace(lines);
  isDoubleSpaced_ = isDoubleSpaced(rowsOf(dumps));
}

std::string_view Layout::apply(std::string_view lines, bool atEnd) {
  if (lines.find(noBreakSpace) != none) {
    spaced_ = withPlainSpaces(lines, hasNoBreakSpaces_);
    lines = spaced_;
  }
  if (!*prefix_ && !isPadded_ && !isDoubleSpaced_ && !joiner_.concerns(lines))
    return lines;
  lines_.clear();
  joiner_.join(rowsOf(lines), atEnd, lines_);
  return lines_;
}

std::vector<Row> Layout::rowsOf(std::string_view lines) {
  std::vector<Row> rows;
  while (!lines.empty()) {
    const size_t end = lines.find('\n');
    Row row{.shown = lines.substr(0, end), .ends = end != none};
    lines.remove_prefix(row.ends ? end + 1 : lines.size());
    if (isPadded_ && row.ends)
      row.shown = row.shown.substr(0, row.shown.find_last_not_of(" \t") + 1);
    const bool startsRow = !std::exchange(withinRow_, !row.ends);
    row.text = row.shown.substr(startsRow ? prefix_->lengthIn(row.shown) : 0);
    const bool isSpacer = spacerFollows_ && trim(row.text).empty();
    spacerFollows_ = isDoubleSpaced_ && row.ends && !isSpacer;
    if (!isSpacer)
      rows.push_back(row);
  }
  return rows;
}

} // namespace irscope
