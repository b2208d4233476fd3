#include "replay/driver/StageLines.h"

#include "core/ir/IrLanguage.h"
#include "core/support/Text.h"

#include <numeric>
#include <unordered_map>

namespace irscope {
namespace {

/// A line that the module has more often starts no run, but a run from another line covers it.
constexpr size_t mostCandidates = 64;

struct Line {
  /// From 0.
  size_t number = 0;
  std::string_view text;
  uint64_t shape = 0;
  /// Up to the first alias, attribute or constant, which splicing and the supply of weights rename.
  uint64_t start = 0;
};

/// An LLVM function that was dumped alone loses its metadata and `#3` in the module.
std::string_view withoutAttachments(std::string_view line) {
  for (size_t at = line.find(", !"); at != std::string_view::npos; at = line.find(", !", at + 1))
    if (const size_t space = line.find(' ', at + 2);
        space != std::string_view::npos && line.substr(space).starts_with(" !"))
      line = line.substr(0, at);
  const size_t last = line.find_last_not_of("0123456789");
  return last != std::string_view::npos && line.substr(0, last + 1).ends_with(" #")
             ? line.substr(0, last - 1)
             : line;
}

/// Leaves out LLVM's debug records, which such a function loses too.
std::vector<Line> readLines(const IrLanguage &language, std::string_view text) {
  constexpr size_t longestShapedBytes = 1024;
  std::vector<Line> lines;
  size_t count = 0;
  for (std::string_view line : splitLines(text)) {
    const size_t number = count++;
    line = withoutAttachments(trim(line));
    if (line.starts_with("#dbg_"))
      continue;
    const std::string_view shaped = line.substr(0, longestShapedBytes);
    lines.push_back({number, line, language.shapeOfLine(shaped),
                     language.shapeOfLine(shaped.substr(0, shaped.find_first_of("#!<{")))});
  }
  return lines;
}

/// A dump stands in the module as runs of lines: one for a function, and one for each block of a
/// loop. This finds each where the most lines agree.
class RunMatcher {
public:
  /// Only the module's lines from `first` up to `end`, which count from 0, start a run.
  RunMatcher(std::vector<Line> shown, std::vector<Line> module, size_t first, size_t end)
      : shown_(std::move(shown)), module_(std::move(module)), matches_(shown_.size()),
        isTaken_(module_.size()) {
    for (size_t i = 0; i < module_.size(); ++i)
      if (module_[i].number >= first && module_[i].number < end)
        byShape_[module_[i].shape].push_back(i);
  }

  /// For each shown line, that of the module.
  std::vector<uint32_t> match() && {
    ptrdiff_t lastShift = 0;
    for (size_t line = 0; line < shown_.size(); ++line) {
      const auto found = byShape_.find(shown_[line].shape);
      if (matches_[line] != 0 || shown_[line].text.empty() || found == byShape_.end())
        continue;
      // Among equals, the run that goes on from the last one wins.
      Run best = runThrough(line, lastShift);
      if (found->second.size() <= mostCandidates)
        for (const size_t candidate : found->second)
          if (const Run run = runThrough(line, static_cast<ptrdiff_t>(candidate - line));
              run.score > best.score)
            best = run;
      for (size_t i = best.first; i < best.end; ++i) {
        matches_[i] = module_[i + best.shift].number + 1;
        isTaken_[i + best.shift] = true;
      }
      lastShift = best.shift;
    }
    std::vector<uint32_t> byNumber(shown_.empty() ? 0 : shown_.back().number + 1);
    for (size_t line = 0; line < shown_.size(); ++line)
      byNumber[shown_[line].number] = matches_[line];
    return byNumber;
  }

private:
  struct Run {
    size_t first = 0;
    size_t end = 0;
    ptrdiff_t shift = 0;
    size_t score = 0;
  };

  /// 0 where the lines cannot be the same.
  size_t likeness(size_t line, ptrdiff_t shift) const {
    const size_t other = line + shift;
    if (line >= shown_.size() || other >= module_.size() || matches_[line] != 0 ||
        isTaken_[other] || shown_[line].text.empty() || shown_[line].start != module_[other].start)
      return 0;
    return 1 + (shown_[line].shape == module_[other].shape) +
           (shown_[line].text == module_[other].text);
  }

  Run runThrough(size_t line, ptrdiff_t shift) const {
    Run run{line, line, shift};
    for (size_t score = 0; (score = likeness(run.end, shift)) != 0; ++run.end)
      run.score += score;
    for (size_t score = 0; run.end > line && (score = likeness(run.first - 1, shift)) != 0;
         --run.first)
      run.score += score;
    // A run that is a whole block or function on both sides beats any part of one.
    const auto endsAt = [](const std::vector<Line> &lines, size_t index) {
      return index >= lines.size() || lines[index].text.empty();
    };
    if (run.end > line && endsAt(shown_, run.end) && endsAt(module_, run.end + shift))
      ++run.score;
    return run;
  }

  std::vector<Line> shown_;
  std::vector<Line> module_;
  std::vector<uint32_t> matches_;
  std::vector<bool> isTaken_;
  std::unordered_map<uint64_t, std::vector<size_t>> byShape_;
};

/// The lines, from 0, among which a dump lies. That of a loop does not show whose it is.
std::pair<size_t, size_t> rangeOfDump(const IrLanguage &language, std::string_view shown,
                                      std::string_view module, const std::string &function) {
  if (language.listSymbols(shown).value_or(std::vector<SymbolEntry>()).empty()) {
    const auto symbols = language.listSymbols(module).value_or(std::vector<SymbolEntry>());
    if (const auto found = std::ranges::find(symbols, function, &SymbolEntry::symbol);
        found != symbols.end())
      return {found->line - 1, found + 1 == symbols.end() ? SIZE_MAX : found[1].line - 1};
  }
  return {0, SIZE_MAX};
}

std::vector<size_t> startsOfLines(std::string_view text) {
  std::vector<size_t> starts;
  for (const std::string_view line : splitLines(text))
    starts.push_back(offsetIn(text, line));
  return starts;
}

uint32_t lookUp(const std::vector<uint32_t> &lines, uint32_t line) {
  return line >= 1 && line <= lines.size() ? lines[line - 1] : 0;
}

} // namespace

Result<StageLines> StageLines::of(const Trace &trace, int stage, Side side, std::string module,
                                  std::string_view edit) {
  const bool isTranslated = side == Side::Before && TRY(translates(trace, stage));
  const IrLanguage &language = irLanguage(TRY(trace.stage(stage - isTranslated)).language);
  StageLines lines;
  lines.language_ = language.id;
  lines.module_ = std::move(module);
  lines.shown_ = edit.empty() ? dumpedText(trace, stage, side).value_or("") : edit;
  lines.moduleStarts_ = startsOfLines(lines.module_);
  lines.shownStarts_ = startsOfLines(lines.shown_);
  if (lines.module_.starts_with(lines.shown_)) {
    lines.moduleLines_.resize(lines.shownStarts_.size());
    std::iota(lines.moduleLines_.begin(), lines.moduleLines_.end(), 1);
  } else {
    const auto [first, end] =
        rangeOfDump(language, lines.shown_, lines.module_, TRY(trace.stage(stage)).symbol);
    lines.moduleLines_ = RunMatcher(readLines(language, lines.shown_),
                                    readLines(language, lines.module_), first, end)
                             .match();
  }
  lines.shownLines_.resize(lines.moduleStarts_.size());
  for (uint32_t shown = 1; shown <= lines.moduleLines_.size(); ++shown)
    if (const uint32_t line = lines.moduleLine(shown))
      lines.shownLines_[line - 1] = shown;
  return lines;
}

uint32_t StageLines::shownLine(uint32_t moduleLine) const {
  return lookUp(shownLines_, moduleLine);
}

uint32_t StageLines::moduleLine(uint32_t shownLine) const {
  return lookUp(moduleLines_, shownLine);
}

std::string StageLines::textAt(uint32_t moduleLine) const {
  return std::string(trim(wholeLineAt(moduleLine)));
}

std::string_view StageLines::wholeLineAt(uint32_t moduleLine) const {
  if (moduleLine < 1 || moduleLine > moduleStarts_.size())
    return {};
  const uint32_t shown = shownLine(moduleLine);
  const std::string_view text = shown != 0 ? shown_ : module_;
  return firstLineOf(
      text.substr(shown != 0 ? shownStarts_[shown - 1] : moduleStarts_[moduleLine - 1]));
}

} // namespace irscope
