#include "parser/split/Diagnostics.h"

#include "core/ir/Crashes.h"
#include "core/ir/mlir/MlirBody.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Text.h"

#include <optional>

namespace irscope {
namespace {

/// `file:3:1`, `<unknown>:0` or `loc(...)`, as against a logger's or a script's own prefix.
bool isLocation(std::string_view text) {
  const size_t colon = text.find_last_not_of("0123456789");
  return text.starts_with("loc(") ||
         (colon != std::string_view::npos && colon + 1 < text.size() && text[colon] == ':');
}

std::optional<OutputRun> parseFirstLine(std::string_view line) {
  if (startsCrash(line))
    return OutputRun{line, "crash", {}, trim(line)};
  for (size_t start = 0; start < line.size();) {
    for (const std::string_view severity : {"error", "warning", "remark", "note"}) {
      const std::string_view rest = line.substr(start);
      if (!rest.starts_with(severity) || !rest.substr(severity.size()).starts_with(": "))
        continue;
      const std::string_view location = line.substr(0, start == 0 ? 0 : start - 2);
      if (start == 0 || isLocation(location))
        return OutputRun{line, severity, location, trim(rest.substr(severity.size() + 2))};
    }
    const size_t separator = line.find(": ", start);
    start = separator == std::string_view::npos ? line.size() : separator + 2;
  }
  return std::nullopt;
}

bool isCaretLine(std::string_view line) {
  return line.find('^') != std::string_view::npos &&
         line.find_first_not_of(" \t^~|") == std::string_view::npos;
}

/// The line after the last one of the diagnostic that starts at `first`.
size_t endOfDiagnostic(const std::vector<std::string_view> &lines, size_t first,
                       const OutputRun &diagnostic) {
  size_t end = first + 1;
  if (diagnostic.severity == "crash") {
    while (end < lines.size() && continuesCrash(lines[end]))
      ++end;
    return end;
  }
  const std::string_view message = diagnostic.message;
  // An operation with regions is quoted in full, from this line or the next.
  int openBraces = message.ends_with('{') ? braceBalance(message) : 0;
  if (message.ends_with(':') && end < lines.size() && startsOperation(lines[end]))
    openBraces = braceBalance(lines[end++]);
  while (openBraces > 0 && end < lines.size() && !parseFirstLine(lines[end]))
    openBraces += braceBalance(lines[end++]);
  return end + 1 < lines.size() && isCaretLine(lines[end + 1]) ? end + 2 : end;
}

} // namespace

std::vector<OutputRun> splitDiagnostics(std::string_view text) {
  const std::vector<std::string_view> lines = splitLines(text);
  const auto offsetOfLine = [&](size_t line) {
    return line < lines.size() ? offsetIn(text, lines[line]) : text.size();
  };
  std::vector<OutputRun> runs;
  size_t taken = 0;
  const auto takeUpTo = [&](size_t offset, OutputRun run) {
    run.text = text.substr(taken, offset - taken);
    taken = offset;
    if (!run.text.empty())
      runs.push_back(run);
  };
  for (size_t line = 0; line < lines.size();) {
    const std::optional<OutputRun> diagnostic = parseFirstLine(lines[line]);
    if (!diagnostic) {
      ++line;
      continue;
    }
    takeUpTo(offsetOfLine(line), {});
    line = endOfDiagnostic(lines, line, *diagnostic);
    takeUpTo(offsetOfLine(line), *diagnostic);
  }
  takeUpTo(text.size(), {});
  return runs;
}

} // namespace irscope
