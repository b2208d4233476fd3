#include "replay/bundle/PtxLines.h"

#include "replay/bundle/LineMentions.h"
#include <algorithm>
#include <charconv>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>

namespace irscope {
namespace {

/// All lines above it are the stage's own.
constexpr std::string_view ownLinesMark = "// irscope: the stage ends here";
constexpr std::string_view blanks = " \t\r";

std::string fileDirective() {
  return fmt::format("\t.file\t1 \"{}\"", stageFileName);
}

std::string locDirective(uint32_t line) {
  return fmt::format("\t.loc\t1 {} 0\n", line);
}

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

/// Without its comment, and the blanks around it.
std::string_view codeOf(std::string_view line) {
  line = line.substr(0, line.find("//"));
  line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
  return line.substr(0, line.find_last_not_of(blanks) + 1);
}

int nestingOf(std::string_view code) {
  return static_cast<int>(std::ranges::count(code, '{') - std::ranges::count(code, '}'));
}

/// The first two numbers after the directive, where `code` is one of that name.
std::optional<std::array<uint32_t, 2>> numbersOf(std::string_view name, std::string_view code) {
  if (!code.starts_with(name) || code.find_first_of(blanks) != name.size())
    return std::nullopt;
  std::array<uint32_t, 2> numbers{};
  code.remove_prefix(name.size());
  for (uint32_t &number : numbers) {
    code.remove_prefix(std::min(code.find_first_not_of(blanks), code.size()));
    code.remove_prefix(std::from_chars(code.data(), code.data() + code.size(), number).ptr -
                       code.data());
  }
  return numbers;
}

bool isDebugLabel(std::string_view code) {
  return code.ends_with(':') && (code.starts_with("$L__tmp") || code.starts_with("$L__func_"));
}

bool isOwn(const std::vector<std::string_view> &lines) {
  return std::ranges::count(lines, ownLinesMark) > 0;
}

bool hasStageFile(const std::vector<std::string_view> &lines) {
  return !isOwn(lines) && std::ranges::count(lines, fileDirective()) > 0;
}

template <typename Edit> Bundle withEachPtx(Bundle bundle, const Edit &edit) {
  bundle.hostPtx = edit(bundle.hostPtx);
  for (KernelModule &module : bundle.modules)
    module.ptx = edit(module.ptx);
  return bundle;
}

} // namespace

std::string withStageLines(std::string_view ptx, std::string_view stageFile) {
  const std::vector<std::string_view> lines = linesOf(ptx);
  std::set<uint32_t> stageFiles;
  for (const std::string_view line : lines)
    if (const auto file = numbersOf(".file", codeOf(line));
        file && line.find(fmt::format("{}\"", stageFile)) != std::string_view::npos)
      stageFiles.insert((*file)[0]);

  std::string text;
  uint32_t wanted = 0;
  uint32_t written = 0;
  int depth = 0;
  bool inSection = false;
  bool inAssembly = false;
  bool hasAny = false;
  for (const std::string_view line : lines) {
    const std::string_view code = codeOf(line);
    // LLVM numbers the lines of inline assembly on from that of its call.
    if (line.find("inline asm") != std::string_view::npos && code.empty())
      inAssembly = line.find("begin") != std::string_view::npos;
    if (inSection || code.starts_with(".section")) {
      inSection = !code.ends_with('}');
    } else if (const auto place = numbersOf(".loc", code)) {
      if (!inAssembly)
        wanted = stageFiles.contains((*place)[0]) ? (*place)[1] : 0;
    } else if (!numbersOf(".file", code) && !isDebugLabel(code)) {
      if (depth > 0 && wanted != written && !code.empty() && code != "}") {
        text += locDirective(written = wanted);
        hasAny = true;
      }
      text.append(line) += '\n';
      depth += nestingOf(code);
      // No line is to run on into the next function.
      if (depth == 0) {
        wanted = 0;
        written = written == 0 ? 0 : UINT32_MAX;
      }
    }
  }
  return hasAny ? text + fileDirective() + '\n' : text;
}

std::string withOwnLines(std::string_view ptx) {
  return fmt::format("{}{}{}\n", ptx, ptx.ends_with('\n') ? "" : "\n", ownLinesMark);
}

std::string withoutOwnLines(std::string ptx) {
  if (const size_t mark = ptx.rfind(fmt::format("\n{}\n", ownLinesMark)); mark != std::string::npos)
    ptx.erase(mark, ownLinesMark.size() + 1);
  return ptx;
}

std::vector<uint32_t> stageLinesOf(std::string_view ptx) {
  const std::vector<std::string_view> lines = linesOf(ptx);
  std::vector<uint32_t> stageLines(lines.size());
  if (isOwn(lines)) {
    const auto below = std::ranges::find(lines | std::views::reverse, ownLinesMark).base();
    std::iota(stageLines.begin(), stageLines.begin() + (below - lines.begin() - 1), 1);
  }
  if (!hasStageFile(lines))
    return stageLines;
  uint32_t current = 0;
  int depth = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view code = codeOf(lines[i]);
    depth += nestingOf(code);
    if (const auto place = numbersOf(".loc", code))
      current = (*place)[1];
    else if (depth == 0)
      current = 0;
    else if (!code.empty() && !code.ends_with(':'))
      stageLines[i] = current;
  }
  return stageLines;
}

std::string withoutLines(std::string_view ptx) {
  const std::vector<std::string_view> lines = linesOf(ptx);
  if (!hasStageFile(lines))
    return withoutOwnLines(std::string(ptx));
  const std::string file = fileDirective();
  std::string text;
  for (const std::string_view line : lines)
    if (line != file && !numbersOf(".loc", codeOf(line)))
      text.append(line) += '\n';
  return text;
}

Bundle withoutLines(Bundle bundle) {
  return withEachPtx(std::move(bundle), [](std::string_view ptx) { return withoutLines(ptx); });
}

Bundle renumbered(Bundle bundle, const std::function<uint32_t(uint32_t)> &lineFor) {
  return withEachPtx(std::move(bundle), [&](const std::string &ptx) {
    const std::vector<std::string_view> lines = linesOf(ptx);
    if (!hasStageFile(lines))
      return ptx;
    std::string text;
    for (const std::string_view line : lines)
      if (const auto place = numbersOf(".loc", codeOf(line)); place && (*place)[1] != 0)
        text += locDirective(lineFor((*place)[1]));
      else
        text.append(line) += '\n';
    return replaceMentions(
        text, [&](const LineMention &mention) { return spell({lineFor(mention.line)}); });
  });
}

} // namespace irscope
