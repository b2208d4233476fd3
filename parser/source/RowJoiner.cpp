#include "parser/source/RowJoiner.h"

#include "core/ir/Crashes.h"
#include "core/ir/mlir/MlirBody.h"
#include "core/support/Text.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>
#include <vector>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr size_t minColumns = 20;
/// Past a row this wide, nothing has limited the log's lines.
constexpr size_t maxColumns = 1 << 16;
constexpr size_t tabStop = 8;
constexpr size_t tellingRows = 2;

size_t widthOf(std::string_view text, size_t tabColumns) {
  const auto characters = [](std::string_view part) -> size_t {
    return std::ranges::count_if(part, [](char c) { return (c & 0xC0) != 0x80; });
  };
  size_t columns = 0;
  for (size_t tab = 0; tabColumns > 1 && (tab = text.find('\t')) != none;
       text.remove_prefix(tab + 1))
    columns = ((columns + characters(text.substr(0, tab))) / tabColumns + 1) * tabColumns;
  return columns + characters(text);
}

bool startsHeader(std::string_view row) {
  static const RE2 header(R"(^(?:// -----//|(?:// |[;#] )?\*\*\*) (?:IR|Dump of) )");
  return RE2::PartialMatch(row, header);
}

bool endsHeader(std::string_view row) {
  return row.ends_with("//----- //") || row.ends_with(" ***") || row.ends_with(" ***:");
}

/// Whether a row starts as a line of IR can that follows an indented one.
bool startsInCode(std::string_view row) {
  static const RE2 start(
      R"(^(?:$|  |\t|\}(?:$|[ )])|\^bb\d+[:(]|#-\}|\d+B\s|[-+ ]?[\w.$-]+:(?:$|  +;)|; <label>:|)"
      R"([-+](?:$|  )|; (?:Loop:|Exit blocks)|# End machine|bb\.\d\S*(?: \(|:$)))");
  return RE2::PartialMatch(row, start) || startsHeader(row);
}

/// The same after any line.
bool startsLine(std::string_view row) {
  static const RE2 start(
      R"(^(?:; [A-Zp]|# Machine |\{-#|[#!@$%](?:"[^"]*"|[^ ,]+) = |)"
      R"((?:define|declare|attributes #\d+|target|source_filename|module) |)"
      R"([a-z_]+\.[\w.]+(?: [a-z_]+)? [@{]|"[a-z_]+\.[\w.]+"\(|%jump-table|)"
      R"((?:Function Live Ins|Frame Objects|Jump Tables|Constant Pool):|(?:save|restore)\S* points))");
  return startsInCode(row) || RE2::PartialMatch(row, start);
}

/// A long name can fill a row before the rest shows what the line is.
bool startsIr(std::string_view row) {
  return row.find_first_of("#!@$%") == 0 || startsLine(row);
}

bool endsWithinName(std::string_view row) {
  static const RE2 end(R"((?: [%$@!#]|\w/)$)");
  return row.find_first_of("%$") != none && RE2::PartialMatch(row, end);
}

/// Whether rows that are all of one width end in many ways, as those of like instructions do not.
/// That shows a cut that leaves no bracket open.
bool endAnyhow(std::span<const Row> rows, std::span<const size_t> full) {
  constexpr size_t tellingEnds = 4;
  constexpr size_t minCutColumns = 60;
  std::set<std::string> ends;
  for (const size_t i : full) {
    const std::string_view text = rows[i].text;
    if (text.size() < minCutColumns || text.find_first_of("%$") == none ||
        text.find(" = ") == none || !startsLine(rows[i + 1].text))
      continue;
    std::string end(text.substr(text.size() - 2));
    std::ranges::replace_if(end, [](char c) { return c >= '0' && c <= '9'; }, '0');
    ends.insert(std::move(end));
  }
  return ends.size() >= tellingEnds;
}

size_t firstWordColumns(std::string_view row) {
  return widthOf(row.substr(0, row.find(' ', 1)), 1);
}

} // namespace

RowJoiner::Line::Line(std::string_view start)
    : isHeader(startsHeader(start)), isIndented(start.find_first_of(" \t0123456789") == 0),
      isIr(startsIr(start)) {
  add(start);
}

void RowJoiner::Line::add(std::string_view text) {
  constexpr size_t tailBytes = 16;
  brackets.feed(text);
  // LLVM's legacy pass manager starts some dumps on the header's line.
  static const RE2 startsDump(R"( \*\*\*(?:;|de))");
  isHeader = isHeader && !RE2::PartialMatch(tail + std::string(text), startsDump);
  tail += text.substr(text.size() - std::min(text.size(), tailBytes));
  tail.erase(0, tail.size() - std::min(tail.size(), tailBytes));
}

bool RowJoiner::Line::goesOnIn(std::string_view next) const {
  if (brackets.inString() && isIr && !isHeader && !next.empty())
    return true;
  if (next.empty() || startsHeader(next) || startsCrash(next))
    return false;
  if (isHeader) {
    if (tail.ends_with(" ***"))
      return next == ":" || next.starts_with(" (") || next.starts_with('(');
    return !endsHeader(tail) && !(tail.ends_with(')') && startsLine(next));
  }

  // Only the comment after a block's label has several blanks before it.
  if (next.starts_with("  "))
    return tail.find(':') != none || tail.ends_with(' ')
               ? trim(next).starts_with("; preds") || trim(next).starts_with("// ")
               : false;
  if (tail.ends_with('{') && !tail.ends_with("!{"))
    return !startsInCode(next);
  if (isIr && (brackets.any() || tail.ends_with(' ')))
    return !next.starts_with('\t') && (tail.ends_with(' ') || !next.starts_with("^bb"));
  return isIndented ? !startsInCode(next) : !startsLine(next);
}

bool RowJoiner::concerns(std::string_view lines) const {
  if (form_ != Form::Intact)
    return true;
  if (width_ > maxColumns)
    return false;
  const size_t bytes = std::max(width_, minColumns);
  while (lines.size() >= bytes) {
    const void *end = memrchr(lines.data(), '\n', bytes);
    if (end == nullptr)
      return true;
    lines.remove_prefix(static_cast<const char *>(end) - lines.data() + 1);
  }
  return false;
}

size_t RowJoiner::columnsOf(const Row &row) const {
  const size_t shown = widthOf(row.shown, tabStop);
  const size_t saved = widthOf(row.shown, 1);
  return saved != width_ && (shown == width_ || (form_ == Form::WordWrapped && shown < width_))
             ? shown
             : saved;
}

void RowJoiner::examine(std::span<const Row> rows) {
  // Other output may have been added after the wrapping, so only IR counts.
  for (const Row &row : rows)
    if (row.shown.size() > width_ && widthOf(row.shown, 1) > width_ && startsIr(row.text))
      width_ = widthOf(row.shown, 1);
  if (width_ < minColumns || width_ > maxColumns)
    return;

  std::vector<size_t> full;
  size_t wrapped = 0;
  size_t wordWrapped = 0;
  size_t cut = 0;
  for (size_t i = 0; i + 1 < rows.size(); ++i) {
    const std::string_view text = rows[i].text;
    const std::string_view next = rows[i + 1].text;
    if (rows[i].shown.size() + std::min(next.find(' ', 1), next.size()) < width_)
      continue;
    const size_t columns = widthOf(rows[i].shown, 1);
    if (columns > width_ || !startsIr(text))
      continue;
    const Line line(text);
    // A printer may break a line after these too.
    const bool breaks = !text.empty() && !text.ends_with('[') && !text.ends_with('(') &&
                        !text.ends_with('=') && line.goesOnIn(next) && !startsLine(next) &&
                        widthOf(rows[i + 1].shown, 1) <= width_;
    if (columns == width_) {
      full.push_back(i);
      if (breaks && (line.isHeader || line.brackets.stopsShort() ||
                     !((isProse(next) && next.find(' ') != none) || startsOperation(next))))
        // One long line is enough, if its second row is full as well.
        wrapped += widthOf(rows[i + 1].shown, 1) == width_ ? tellingRows : 1;
      cut +=
          (line.brackets.stopsShort() ||
           (line.isHeader && !endsHeader(text) && !text.ends_with(')')) || endsWithinName(text)) &&
                  startsLine(next)
              ? 1
              : 0;
    } else if (columns + 1 < width_ && breaks && !isProse(next) &&
               (text.ends_with(' ') || text.ends_with(',') || line.brackets.stopsShort())) {
      // An editor breaks before a word, and so leaves most of its rows short of the width.
      ++wordWrapped;
    }
  }

  if (wordWrapped > tellingRows && 2 * wordWrapped > wrapped)
    form_ = Form::WordWrapped;
  else if (wrapped >= tellingRows && wrapped > cut && 4 * wrapped >= full.size())
    form_ = Form::Wrapped;
  else if (cut >= tellingRows || endAnyhow(rows, full))
    form_ = Form::Cut;
  if (form_ == Form::Wrapped || form_ == Form::WordWrapped)
    onWrapping_(fmt::format("lines were wrapped at {} columns, as by a terminal, and have been "
                            "rejoined; to be sure of them, save the log with 2> FILE",
                            width_));
  dropsBlanks_ = std::ranges::none_of(full, [&](size_t i) { return rows[i].shown.ends_with(' '); });
}

bool RowJoiner::breaksBefore(std::string_view next) const {
  if (lastColumns_ > width_ && form_ == Form::Wrapped)
    return false;
  const bool lostBlanks = dropsBlanks_ && line_->isIr &&
                          (lastColumns_ + 1 == width_ || trim(next).starts_with("; preds"));
  const bool leftNoRoom =
      form_ == Form::WordWrapped && line_->isIr && lastColumns_ + firstWordColumns(next) >= width_;
  return (lastColumns_ == width_ || lostBlanks || leftNoRoom) && line_->goesOnIn(next);
}

void RowJoiner::join(std::span<const Row> rows, bool atEnd, std::string &lines) {
  if (form_ == Form::Intact)
    examine(rows);

  const bool joins = form_ == Form::Wrapped || form_ == Form::WordWrapped;
  for (const Row &row : rows) {
    const size_t columns = form_ == Form::Intact ? 0 : columnsOf(row);
    if (line_ && breaksBefore(row.text)) {
      const bool withinWord = lastColumns_ == width_ && (form_ == Form::Wrapped || lastIsOneWord_);
      if (!withinWord && !line_->tail.ends_with(' '))
        line_->add({&(lines += ' ').back(), 1});
      line_->add(row.text);
    } else if (joins) {
      lines += line_ ? "\n" : "";
      line_.emplace(row.text);
    }
    lines += row.text;
    lastColumns_ = columns;
    lastIsOneWord_ = joins && trim(row.text).find(' ') == none;
    if (form_ == Form::Cut && (columns == width_ || (columns + 1 == width_ && dropsBlanks_)) &&
        !row.text.ends_with(cutMark) && !endsHeader(row.text))
      lines += cutMark;
    if (!row.ends)
      line_.reset();
    else if (!joins)
      lines += '\n';
  }
  if (atEnd && std::exchange(line_, std::nullopt))
    lines += '\n';
}

} // namespace irscope
