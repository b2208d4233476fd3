#include "core/query/history/CrashReport.h"

#include "core/ir/Crashes.h"
#include "core/support/Text.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;

/// What follows the first `lead`, up to `end`; empty without both.
std::string_view between(std::string_view text, std::string_view lead, char end) {
  const size_t start = text.find(lead);
  const size_t stop = start == none ? none : text.find(end, start + lead.size());
  return stop == none ? "" : text.substr(start + lead.size(), stop - start - lead.size());
}

bool matches(std::string_view text, const RE2 &pattern, auto *...groups) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern, groups...);
}

/// As against a value, a type or metadata, which the verifier prints after a message.
bool isMessage(std::string_view line) {
  static const RE2 code(R"(^(\s|![0-9]|<|label )|[%@]\S+$|^\S*( \S+)?$)");
  return !matches(line, code);
}

} // namespace

std::string_view crashedCommand(std::string_view report) {
  return trim(between(report, "Program arguments: ", '\n'));
}

std::string crashedPass(std::string_view report) {
  static const RE2 running(R"re(^\d+\.\s+Running pass ["'](.*?)["'] on )re");
  static const RE2 frame(R"((\w+)(?:<.*>)?::runOnOperation\(\))");
  std::string pass;
  for (const std::string_view line : splitLines(report)) {
    // The stack dump goes inwards and the frames outwards, so each stops at the innermost pass.
    if (line.find("OpToOpPassAdaptor::") != none)
      break;
    if (!matches(line, running, &pass) && pass.empty() && matches(line, frame, &pass))
      break;
  }
  return pass;
}

std::string firstPassOfCommand(std::string_view report) {
  static const RE2 dumpsAll(R"(^\S*-opt\S* .*-mlir-print-ir-after-all( |$))");
  static const RE2 dumpsSome("-mlir-print-ir-(after-change|after-failure|tree-dir)");
  static const RE2 pipeline(R"( --?(?:pass-pipeline|p)[= ]\s*(?:[\w.]+\(\s*)+([\w-]+)\s*[,){])");
  static const RE2 option(R"( --?([a-z][\w-]*))");
  static const RE2 ownOption("^(mlir-.*|o|allow-unregistered-dialect|split-input-file|verify-.*)$");
  const std::string_view command = crashedCommand(report);
  // Without a frame of the pass manager, it may have been the parser.
  if (report.find("OpToOpPassAdaptor::") == none || !matches(command, dumpsAll) ||
      matches(command, dumpsSome))
    return {};
  std::string name;
  if (matches(command, pipeline, &name))
    return name;
  // Any further option may be a pass or not, so only a lone one is sure to be.
  std::vector<std::string> others;
  for (re2::StringPiece rest(command.data(), command.size());
       RE2::FindAndConsume(&rest, option, &name);)
    if (!matches(name, ownOption))
      others.push_back(name);
  return others.size() == 1 && others[0] != "pass-pipeline" && others[0] != "p" ? others[0] : "";
}

bool isReproducerNote(std::string_view message) {
  return message.starts_with("Pipeline failed while executing ");
}

std::string_view reproducedPass(std::string_view message) {
  std::set<std::string_view> passes;
  for (size_t end = message.find("` on "); end != none && end > 0;
       end = message.find("` on ", end + 1)) {
    const size_t start = message.rfind('`', end - 1) + 1;
    passes.insert(message.substr(start, end - start));
  }
  return isReproducerNote(message) && passes.size() == 1 ? *passes.begin() : "";
}

std::optional<VerifierReport> readVerifierReport(std::string_view text) {
  const size_t verdict =
      std::min(text.find(": Broken module found"), text.find(": Broken function found"));
  if (verdict == none)
    return std::nullopt;
  const std::string_view crash = text.substr(verdict);
  VerifierReport report{
      .function = std::string(crashedFunction(crash)),
      .pass = std::string(between(crash.substr(0, crash.find('\n')), " after pass \"", '"'))};

  // A quoted type has no line end, so what follows may share its line.
  std::string_view before = text.substr(0, verdict);
  if (!takeSuffix(before, "LLVM ERROR") && !takeSuffix(before, "fatal error: error in backend"))
    before = before.substr(0, before.rfind('\n') + 1);
  std::vector<std::string_view> lines = splitLines(before);
  static const RE2 inFunction(R"(^((?: \S.*)?)in function (\S+)$)");
  if (std::string type;
      !lines.empty() && matches(lines.back(), inFunction, &type, &report.function))
    lines.back() = lines.back().substr(0, type.size());
  std::erase(lines, "");
  // Other output may precede it. That ends where two lines in a row quote nothing.
  size_t first = lines.size();
  for (size_t i = lines.size(); i-- > 0;) {
    if (!isMessage(lines[i]))
      continue;
    if (i + 1 == first && first < lines.size())
      break;
    first = i;
  }
  report.lines.assign(lines.begin() + first, lines.end());
  if (report.lines.empty())
    return report;
  report.message = report.lines.front();
  report.quoted.assign(report.lines.begin() + 1,
                       std::find_if(report.lines.begin() + 1, report.lines.end(), isMessage));
  if (report.function.empty())
    report.function = between(report.message, " in function '", '\'');
  return report;
}

} // namespace irscope
