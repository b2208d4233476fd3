#include "core/support/Text.h"
#include "core/trace/LlvmUnits.h"
#include "parser/split/Header.h"

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;

/// Where ` on ` parts the pass from its unit. The new pass manager's names have no spaces outside
/// brackets. The legacy one's are free text, and name a unit only with `-print-changed`.
size_t findUnit(std::string_view text) {
  if (std::string_view name = text; takeArgument(name) && !name.ends_with(" on"))
    return none;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    depth += text[i] == '<' || text[i] == '(' ? 1 : text[i] == '>' || text[i] == ')' ? -1 : 0;
    if (text[i] != ' ' || depth != 0)
      continue;
    if (text.substr(i).starts_with(" on "))
      return i;
    break;
  }
  const size_t last = text.rfind(" on ");
  return last != none && text.find(' ', last + 4) == none ? last : none;
}

void readUnit(std::string_view unit, HeaderText &header) {
  constexpr std::string_view inFunction = " in function ";
  if (unit == "[module]") {
    header.operation = "module";
  } else if (unit.starts_with("loop %") && unit.find(inFunction) != none) {
    header.operation = llvm_unit::loop;
    header.symbol = unit.substr(unit.find(inFunction) + inFunction.size());
  } else if (unit.find("Loop at depth ") != none) {
    header.operation = llvm_unit::loop;
  } else if (unit.starts_with('(') && unit.ends_with(')')) {
    header.operation = llvm_unit::scc;
    header.symbol = unit.substr(1, unit.size() - 2);
  } else {
    header.operation = llvm_unit::function;
    header.symbol = unit;
  }
}

/// Reads what stands between `*** IR ` and ` ***`.
bool readTitle(std::string_view text, bool isMachine, HeaderText &header) {
  if (text == "Dump At Start") {
    header.phase = Phase::Input;
    header.pass = inputPass;
    return true;
  }
  if (takePrefix(text, "Dump Before "))
    header.phase = Phase::Before;
  else if (takePrefix(text, "Deleted After ") ||
           (takePrefix(text, "Pass ") && takeSuffix(text, " invalidated")))
    header.effect = Effect::Invalidated;
  else if (!takePrefix(text, "Dump After "))
    return false;
  if (takeSuffix(text, " omitted because no change"))
    header.effect = Effect::Unchanged;
  else if (takeSuffix(text, " (invalidated)"))
    header.effect = Effect::Invalidated;

  if (const size_t unit = isMachine ? none : findUnit(text); unit != none) {
    readUnit(text.substr(unit + 4), header);
    text = text.substr(0, unit);
  }
  // `-print-after-pass-number` puts the number first.
  if (const size_t dash = text.find_first_not_of("0123456789"); dash != none && text[dash] == '-')
    text.remove_prefix(dash + 1);
  header.argument = takeArgument(text).value_or("");
  header.pass = text;
  return !text.empty();
}

/// `; *** Dump of IR Before Last Pass SROAPass Started ***`, which `-print-on-crash` adds to a
/// crash.
std::optional<HeaderMatch> findCrashHeader(std::string_view line) {
  std::string_view pass = trim(line);
  takePrefix(pass, "; ");
  if (!takePrefix(pass, "*** Dump of "))
    return std::nullopt;
  takePrefix(pass, "Module ");
  if (!takePrefix(pass, "IR Before Last Pass ") || !takeSuffix(pass, " Started ***"))
    return std::nullopt;
  return HeaderMatch{
      0,
      line.size(),
      {.pass = pass, .language = Language::Llvm, .phase = Phase::Before, .failed = true}};
}

} // namespace

std::optional<HeaderMatch> findLlvmHeader(std::string_view line) {
  constexpr std::string_view opening = "*** IR ";
  constexpr std::string_view closing = " ***";
  size_t start = none;
  for (size_t next = line.find(opening); next != none; next = line.find(opening, next + 1))
    start = next;
  const size_t end = line.find(closing, start);
  if (end == none || end < start + opening.size())
    return findCrashHeader(line);
  const std::string_view lead = line.substr(0, start);
  HeaderMatch match{start - (lead.ends_with("; ") || lead.ends_with("# ") ? 2 : 0), line.size()};
  HeaderText &header = match.header;
  header.language = Language::Llvm;
  if (lead.ends_with("// ") ||
      !readTitle(line.substr(start + opening.size(), end - start - opening.size()),
                 lead.ends_with("# "), header))
    return std::nullopt;

  std::string_view rest = trim(line.substr(end + closing.size()));
  if (takePrefix(rest, "(function: ") && takeSuffix(rest, ")")) {
    header.operation = llvm_unit::function;
    header.symbol = rest;
  } else if (rest.starts_with("(loop: ")) {
    header.operation = llvm_unit::loop;
  } else if (rest.starts_with("; ") || rest.starts_with("define ") ||
             rest.starts_with("declare ")) {
    match.end = end + closing.size();
  } else if (!rest.empty() && rest != ":") {
    return std::nullopt;
  }
  return match;
}

} // namespace irscope
