#include "actions/stages/StageFilter.h"

#include "actions/text/TypedText.h"
#include "core/ir/BriefName.h"
#include "core/ir/Demangle.h"
#include "core/ir/SourceName.h"
#include "core/query/history/StageScope.h"
#include "core/support/Shortened.h"
#include "core/support/Text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace irscope {
namespace {

using Names = std::set<std::string, std::less<>>;
using Test = std::function<bool(const std::string &)>;

/// Its letters and digits, in lower case, and any of `kept`.
std::string folded(std::string_view name, std::string_view kept = {}) {
  std::string letters;
  for (const unsigned char c : name)
    if (c >= 0x80 || std::isalnum(c) != 0 ||
        kept.find(static_cast<char>(c)) != std::string_view::npos)
      letters += static_cast<char>(c < 0x80 ? std::tolower(c) : c);
  return letters;
}

/// `earlycse`, of `EarlyCSEPass` and of `early-cse`.
std::string passStemOf(std::string_view name) {
  std::string stem = folded(name);
  return stem.ends_with("pass") ? stem.substr(0, stem.size() - 4) : stem;
}

bool matchesWildcards(std::string_view name, std::string_view pattern) {
  const size_t first = pattern.find('*');
  if (first == std::string_view::npos || !takePrefix(name, pattern.substr(0, first)) ||
      !takeSuffix(name, pattern.substr(pattern.rfind('*') + 1)))
    return false;
  for (pattern.remove_prefix(first + 1); pattern.find('*') != std::string_view::npos;) {
    const std::string_view piece = pattern.substr(0, pattern.find('*'));
    const size_t found = name.find(piece);
    if (found == std::string_view::npos)
      return false;
    name.remove_prefix(found + piece.size());
    pattern.remove_prefix(piece.size() + 1);
  }
  return true;
}

/// The names that pass the first test that any passes.
Names bestOf(const Names &names, const std::vector<Test> &tests) {
  Names found;
  for (auto test = tests.begin(); test != tests.end() && found.empty(); ++test)
    std::ranges::copy_if(names, std::inserter(found, found.end()), *test);
  return found;
}

Test holding(const std::string &wanted) {
  return [tracked = folded(wanted)](const std::string &name) {
    return folded(name).find(tracked) != std::string::npos ||
           folded(demangle(name)).find(tracked) != std::string::npos;
  };
}

std::string suggest(const Names &names, const std::string &wanted, std::string_view otherwise) {
  constexpr size_t listed = 5;
  constexpr size_t nameBytes = 80;
  const Names alike = bestOf(names, {holding(wanted)});
  std::vector<std::string> shown;
  for (auto name = alike.begin(); name != alike.end() && shown.size() < listed; ++name)
    shown.push_back(shortened(briefName(*name), nameBytes));
  if (shown.empty())
    return std::string(otherwise);
  return fmt::format("the log has {}{}, and `*` stands for any text", fmt::join(shown, ", "),
                     alike.size() > listed ? fmt::format(" and {} more", alike.size() - listed)
                                           : "");
}

bool hasVerdict(const Stage &stage, std::string_view word) {
  return word == "failed" ? stage.failed : word == nameOf(stage.verdict);
}

class Selector {
public:
  Selector(const Trace &trace, const History *history, const StageFilter &filter)
      : trace_(trace), history_(history), filter_(filter) {}

  StageSelection run() && {
    const Names passes = findPasses();
    const Names symbols = findSymbols();
    for (const Stage &stage : trace_.stages())
      if (stage.index >= filter_.from.value_or(0) &&
          stage.index <= filter_.to.value_or(stage.index) &&
          !(filter_.hidesNoOps && stage.didNothing()) &&
          (filter_.verdicts.empty() ||
           std::ranges::any_of(filter_.verdicts,
                               [&](const auto &word) { return hasVerdict(stage, word); })) &&
          (filter_.passes.empty() || passes.contains(stage.pass) ||
           passes.contains(stage.argument)) &&
          (filter_.symbols.empty() ||
           std::ranges::any_of(scopeOf(*history_, stage),
                               [&](std::string_view name) { return symbols.contains(name); })) &&
          hasWords(stage))
        result_.stages.push_back(stage.index);
    if (result_.stages.empty() && result_.hints.empty() && filter_.narrows())
      result_.hints.emplace_back("no stage meets all the filters; `passes --outline` shows what "
                                 "the log has");
    return std::move(result_);
  }

private:
  bool hasWords(const Stage &stage) {
    if (filter_.words.empty())
      return true;
    const auto [name, isNew] = demangled_.try_emplace(stage.symbol);
    if (isNew)
      name->second = demangle(stage.symbol);
    const std::array<std::string_view, 4> texts{stage.pass, stage.argument, stage.symbol,
                                                name->second};
    return std::ranges::all_of(filter_.words, [&](const std::string &word) {
      return std::ranges::any_of(texts, [&](std::string_view text) {
        return findTyped(text, word) != std::string_view::npos;
      });
    });
  }

  Names find(const Names &known, const std::string &wanted, std::vector<Test> tests) const {
    tests.emplace_back([&](const std::string &name) {
      return matchesWildcards(name, wanted) || matchesWildcards(demangle(name), wanted);
    });
    if (filter_.takesParts)
      tests.push_back(holding(wanted));
    return known.contains(wanted) ? Names{wanted} : bestOf(known, tests);
  }

  Names findPasses() {
    Names known;
    Names found;
    if (!filter_.passes.empty())
      for (const Stage &stage : trace_.stages()) {
        known.insert(stage.pass);
        known.insert(stage.argument.empty() ? stage.pass : stage.argument);
      }
    for (const std::string &wanted : filter_.passes) {
      const bool isPattern = wanted.find('*') != std::string::npos;
      // In a pattern too, case and hyphens do not count.
      const std::string pattern = folded(wanted, "*");
      Names some = find(known, wanted, {[&](const std::string &name) {
                          return isPattern ? matchesWildcards(folded(name), pattern)
                                           : passStemOf(name) == passStemOf(wanted);
                        }});
      if (some.empty())
        result_.hints.push_back(
            fmt::format("no pass is called {}; {}", wanted,
                        suggest(known, wanted, "`irscope noops` lists the passes")));
      found.merge(some);
    }
    return found;
  }

  Names findSymbols() {
    Names known;
    Names found;
    if (!filter_.symbols.empty())
      for (const Stage &stage : trace_.stages())
        for (const std::string_view name : scopeOf(*history_, stage))
          if (!known.contains(name))
            known.emplace(name);
    for (const std::string &typed : filter_.symbols) {
      const std::string wanted = typed.substr(typed.starts_with('@') ? 1 : 0);
      Names some = find(known, wanted,
                        {[&](const std::string &name) { return demangle(name) == wanted; },
                         [&](const std::string &name) {
                           return hasSourceName(name, wanted) || briefName(name) == wanted;
                         }});
      if (some.empty())
        result_.hints.push_back(
            fmt::format("no pass ran on @{}; {}", wanted, adviseOn(known, wanted)));
      found.merge(some);
    }
    return found;
  }

  std::string adviseOn(const Names &known, const std::string &symbol) const {
    const auto tracked = std::ranges::find(history_->symbols(), symbol, &TrackedSymbol::symbol);
    if (tracked == history_->symbols().end())
      return suggest(known, symbol, "`passes --outline` lists what they ran on");
    const std::string &holder =
        history_->symbols()[topLevelOf(*history_, tracked - history_->symbols().begin())].symbol;
    if (known.contains(holder))
      return fmt::format("it is within @{}", holder);
    const auto isBeside = [&](const Stage &stage) {
      return stage.compilation == tracked->compilation;
    };
    const std::vector<Stage> &stages = trace_.stages();
    const auto last = std::find_if(stages.rbegin(), stages.rend(), isBeside);
    return fmt::format("the passes of stages {} to {} ran on the module around it",
                       std::max(tracked->versions.front().stage, 1),
                       last == stages.rend() ? 1 : last->index);
  }

  const Trace &trace_;
  const History *history_;
  const StageFilter &filter_;
  std::unordered_map<std::string_view, std::string> demangled_;
  StageSelection result_;
};

} // namespace

Result<StageSelection> selectStages(const Trace &trace, const History *history,
                                    const StageFilter &filter) {
  for (const std::optional<int> &end : {filter.from, filter.to})
    if (end)
      TRY(trace.stage(*end));
  if (filter.from && filter.to && *filter.from > *filter.to)
    return fail(ErrorKind::BadInput, "the range from stage {} to stage {} runs backwards",
                *filter.from, *filter.to);
  if (std::ranges::count(filter.passes, "") + std::ranges::count(filter.symbols, "") > 0)
    return fail(ErrorKind::BadInput, "the name of a pass or a symbol cannot be empty");
  return Selector(trace, history, filter).run();
}

} // namespace irscope
