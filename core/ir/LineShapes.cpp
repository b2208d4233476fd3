#include "core/ir/LineShapes.h"

#include "core/support/Text.h"

#include <re2/re2.h>

#include <algorithm>
#include <string>

namespace irscope {
namespace {

/// The start of a line says enough, and a constant can make it any size.
constexpr size_t examinedBytes = 4096;

std::string withoutStrings(std::string_view line) {
  static const RE2 string(R"("(?:\\.|[^"\\])*")");
  std::string code(trim(line.substr(0, examinedBytes)));
  RE2::GlobalReplace(&code, string, "\"\"");
  return code;
}

/// How many letters stand in words that are not the IR's own.
size_t lettersOfProse(std::string code) {
  static const RE2 typeOrCall(R"([\w.]+(?:<.*>|\(.*\))|\w*\d\w*)");
  static const RE2 keyword(
      R"(\b(?:acq_rel|align|attributes|cleanup|double|exact|false|float|func|half|implicit|inbounds|index|)"
      R"(label|module|monotonic|noundef|nounwind|null|poison|ptr|return|seq_cst|step|to|true|undef|)"
      R"(unreachable|uwtable|void|volatile|yield|zeroinitializer)\b)");
  RE2::GlobalReplace(&code, typeOrCall, "");
  RE2::GlobalReplace(&code, keyword, "");
  return std::ranges::count_if(code, [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; });
}

/// Rules out most lines at a small cost: it looks for a quote, a fraction or a capitalized word.
bool mayEndInProse(std::string_view line) {
  const auto isOneOf = [](char c, std::string_view set) { return std::ranges::count(set, c) > 0; };
  line = trim(line);
  if (line.size() < 2 || isOneOf(line.back(), "})>/") ||
      isOneOf(line[line.rfind(' ') + 1], "%$!#@"))
    return false;
  // The printers' own comments and headings start with such words.
  for (const std::string_view start : {"; ", "# ", "Function ", "Live ", "Attrs", "Ins"})
    line.remove_prefix(line.starts_with(start) ? start.size() : 0);
  const auto isIn = [](char c, char first, char last) { return c >= first && c <= last; };
  for (size_t i = 1; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '\'' || c == '`' || ((c == '/' || c == '%') && isIn(line[i - 1], '0', '9')) ||
        (isIn(c, 'A', 'Z') && line[i - 1] == ' ' && i + 1 < line.size() &&
         isIn(line[i + 1], 'a', 'z')))
      return true;
  }
  return false;
}

} // namespace

void OpenBrackets::feed(std::string_view part) {
  for (size_t i = 0; i < part.size() && !inComment_; ++i) {
    const char c = part[i];
    const bool escaped = inString_ && last_ == '\\';
    if (inString_ || c == '"') {
      inString_ ^= c == '"' && !escaped;
    } else if (c == '(' || c == '[' || c == '{' || c == '<') {
      ++depth_;
      angles_ += c == '<' ? 1 : 0;
    } else if (c == ')' || c == ']' || c == '}') {
      closedTooMany_ |= depth_ == 0;
      depth_ = std::max(depth_ - 1, 0);
    } else if ((c == '>' && last_ != '-') || (last_ == '<' && (c == '=' || c == ' '))) {
      // The second is a comparison, which opened nothing.
      closedTooMany_ |= angles_ == 0 && last_ != ' ' && last_ != '=';
      depth_ -= angles_ > 0 && depth_ > 0 ? 1 : 0;
      angles_ = std::max(angles_ - 1, 0);
    } else {
      inComment_ = c == '/' && last_ == '/' && angles_ == 0;
    }
    last_ = escaped ? ' ' : c;
  }
}

bool OpenBrackets::stopsShort() const {
  return inString_ ||
         (any() && !inComment_ && std::string_view("([{<,#").find(last_) == std::string_view::npos);
}

bool isProse(std::string_view line) {
  // A diagnostic, a time of day, a build's count or percentage, a numbered line of source, a rule,
  // a shell's echo.
  static const RE2 surely(
      R"((?:^|: )(?i:(?:fatal )?error|warning|note|remark): |(?:^|[ T\[])\d\d:\d\d:\d\d\b|)"
      R"(^\[ *\d+(?: ?/ ?\d+|%)\]|^\d+%[| ]|^#\d+ [A-Z\[\d]|^\d* *\|(?: |$)|^[-=*_~]{3}|^\.{4}|)"
      R"(^[+$]+ [\w./])");
  static const RE2 toolsName(R"(^[\w./+-]+(?:\[\d+\])?(?::\d+)*: +[^ %^@$])");
  // The name of a value or symbol, an assignment, or punctuation that goes on from earlier text.
  static const RE2 ir(
      R"((?:^|[^\w.])[%@!^][\w".]|\$[a-z]|#\w+[<.]|#\d+$| = |^(?:[,:=)\]}>]|->)(?:[^=>]|$))");
  static const RE2 notInIr(
      R"(^[^\w"]*[A-Z][A-Za-z]+\b|['`]|\w/\w|\w=\w| --?[a-z]|[a-z]{2}[.!?]$|[^\x00-\x7f])");
  const std::string code = withoutStrings(line);
  // A comment, a label, a machine instruction.
  static const RE2 surelyIr(
      R"(^(?:; [A-Za-z<]|[\w.$-]+: +; |)"
      R"(frame-(?:setup|destroy) |[A-Z]+_[A-Z_]+ [a-z]|[A-Z]{2}\w* (?:-?\d+(?:,|$)|[$%])))");
  if (RE2::PartialMatch(code, surelyIr))
    return false;
  if (RE2::PartialMatch(code, surely))
    return true;
  OpenBrackets brackets;
  brackets.feed(code);
  if (brackets.any() || brackets.closedTooMany())
    return false;
  if (RE2::PartialMatch(code, toolsName))
    return true;
  constexpr size_t tellingLetters = 5;
  return !RE2::PartialMatch(code, ir) &&
         (RE2::PartialMatch(code, notInIr) || lettersOfProse(code) >= tellingLetters);
}

bool isSentence(std::string_view line) {
  constexpr size_t longest = 400;
  static const RE2 words(R"(^\s*(?:[^\s%@#!^"{(<\[=:,]+ +){2,}[^\s%@#!^"{(<\[=:,]+\s*$)");
  return line.size() < longest && line.find('%') == std::string_view::npos &&
         line.find('@') == std::string_view::npos && std::ranges::count(trim(line), ' ') >= 2 &&
         RE2::FullMatch(line, words) && isProse(line);
}

bool endsInProse(std::string_view line) {
  if (line.size() >= examinedBytes || !mayEndInProse(line))
    return false;
  for (const std::string_view heading : {"; Function Attrs:", "Function Live Ins:"})
    takePrefix(line, heading);
  // A location's path can hold any words, and so can a name or an attribute.
  static const RE2 printersOwn(R"(^(?:; ModuleID = '.*'$|// |# Machine code |# End .*\S\.$)|)"
                               R"(\w:\d+[ \]]*$)");
  static const RE2 name(R"([%@$!#^][\w.$-]+)");
  static const RE2 prose(
      R"(['`]|\d(?:/\d+|%)[\]|]|.\b[A-Z][a-z]{2,}:? (?:\w+ )?[a-z]{3,}\b[^%]*$)");
  std::string code = withoutStrings(line);
  if (RE2::PartialMatch(code, printersOwn))
    return false;
  RE2::GlobalReplace(&code, name, "%");
  return RE2::PartialMatch(code, prose);
}

bool marksExcerpt(std::string_view line) {
  static const RE2 mark(R"((?i)truncated|omitted|\bsnip|lines? (?:skipped|hidden|elided)|)"
                        R"(more lines|^[\[(<]?(?:\.\.\.|…)[\])>]?$|^~*\^[~^]*$)");
  return RE2::PartialMatch(trim(line.substr(0, examinedBytes)), mark);
}

bool isLlvmInstruction(std::string_view line) {
  if (line.starts_with('%'))
    return line.find(" = ") != std::string_view::npos;
  if (line.starts_with("#dbg_") || line.starts_with(']'))
    return true;
  const std::string_view word = line.substr(0, line.find_first_of(" ,\n"));
  // Those that give no value, and what follows `invoke`, `landingpad` and `switch`.
  return isAnyOf(word,
                 {"store",       "br",         "call",        "ret",     "tail",   "to",
                  "unreachable", "switch",     "invoke",      "cleanup", "catch",  "filter",
                  "resume",      "fence",      "musttail",    "notail",  "callbr", "indirectbr",
                  "catchret",    "cleanupret", "uselistorder"}) ||
         (word.starts_with('i') && line.find(", label %") != std::string_view::npos);
}

} // namespace irscope
