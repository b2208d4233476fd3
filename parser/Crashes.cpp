#include "parser/Crashes.h"

#include "core/Text.h"

#include <algorithm>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;

bool startsWithAny(std::string_view line, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return line.starts_with(start); });
}

/// `0.	Program arguments`, ` #3 0x00007f…` or `3  libc.so.6 0x00007f…`
bool isFrame(std::string_view line) {
  takePrefix(line, "#");
  const size_t digits = std::min(line.find_first_not_of("0123456789"), line.size());
  const std::string_view rest = line.substr(digits);
  return digits > 0 && (startsWithAny(rest, {".\t", ". "}) ||
                        (rest.starts_with(' ') && rest.find(" 0x") != none));
}

} // namespace

bool startsCrash(std::string_view line) {
  if (line.empty() || line.starts_with(' '))
    return false;
  // A program's own strings can hold any of these.
  const auto holds = [&](std::string_view text) { return line.find(text) < line.find('"'); };
  return startsWithAny(line, {"PLEASE submit a bug report", "Please report issues to ",
                              "Stack dump:", "LLVM ERROR: ", "UNREACHABLE executed",
                              "Assertion failed: ", "terminate called ", "Segmentation fault",
                              "Fatal Python error: ", "fatal error: error in backend: "}) ||
         (holds(": Assertion `") && line.find("' failed") != none) || holds(" (core dumped)") ||
         holds("==ERROR: AddressSanitizer");
}

bool continuesCrash(std::string_view line) {
  return startsCrash(line) || isFrame(trim(line)) ||
         startsWithAny(trim(line), {"Stack dump without symbol names", "what():", "Aborted",
                                    "Exception Code: "});
}

std::string describeCrash(std::string_view report) {
  std::string_view cause = trim(report.substr(0, report.find('\n')));
  if (startsWithAny(cause, {"PLEASE ", "Please ", "Stack dump"}))
    cause = "the compiler crashed";
  const size_t running = report.rfind("\tRunning pass ");
  if (running == none)
    return std::string(cause);
  const std::string_view pass =
      report.substr(running + 2, report.find('\n', running) - running - 2);
  return std::string(cause).append(" while r").append(pass);
}

} // namespace irscope
