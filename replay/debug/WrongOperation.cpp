#include "replay/debug/WrongOperation.h"

#include "core/query/diff/Diff.h"
#include "replay/debug/RepairEffect.h"
#include "replay/debug/RepairSearch.h"
#include "replay/debug/SliceReader.h"
#include "replay/debug/Suspicion.h"
#include "replay/debug/UnusedValues.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace irscope {
namespace {

constexpr size_t listedSuspects = 3;
/// The lines whose neighbours in the text are looked at.
constexpr size_t sharingLines = 200;
/// The longest stretch of lines that is searched for unused values.
constexpr uint32_t droppedValueLines = 500;
/// By these factors the first must lead to be named alone, with a repair and without.
constexpr double sureLead = 3;
constexpr double unrepairedLead = 20;

namespace weight {
constexpr double unchanged = 0.01;
/// What an operation passes on to one that the back end has folded into it, and to one that is
/// arithmetic or has a number which the earlier stage lacks.
constexpr double folded = 0.4;
constexpr double foldedOddly = 1.2;
constexpr double foldedFurther = 0.85;
/// For a changed line of which the run shows nothing.
constexpr double unseen = 0.02;
/// A factor for the lines that could have used a value which nothing uses, shared among such
/// values.
constexpr double droppedValue = 60;
constexpr double guard = 4;
/// Times the highest score, for an undefined operation; what it passes on to each that feeds it;
/// and a factor for one of those with a new number.
constexpr double undefined = 2;
constexpr double feedsUndefined = 0.7;
constexpr double newlyUndefined = 10;
/// Among the lines that have a repair, the suspicion from the slices counts to this power.
constexpr double suspicionPower = 0.25;
constexpr double repaired = 1e6;
} // namespace weight

/// No text starts with a number.
std::string_view withSign(const Token &number) {
  const char *before = number.text.data() - 1;
  return *before == '-' ? std::string_view(before, number.text.size() + 1) : number.text;
}

std::set<std::string_view> numbersIn(std::string_view text, Language language) {
  std::set<std::string_view> numbers;
  irLanguage(language).scan(text, [&](const Token &token) {
    if (token.kind == TokenKind::Number)
      numbers.insert(withSign(token));
    return true;
  });
  return numbers;
}

class Ranking {
public:
  Ranking(const Evidence &evidence, const StageCode &code)
      : evidence_(evidence), code_(code), reader_(evidence.bad, code),
        ran_(weighLines(evidence.good, evidence.bad)) {
    const std::string_view earlierText = evidence.earlierText;

    const Language language = code.lines().language();
    if (const Result<Diff> diff =
            diffTexts(earlierText, code.lines().moduleText(), DiffMode::Structural, language))
      for (const DiffRow &row : diff->rows)
        if (row.kind == RowKind::Added || row.kind == RowKind::Modified)
          changed_.insert(row.after.number);
    earlierNumbers_.all = numbersIn(earlierText, language);
    std::ranges::set_difference(earlierNumbers_.all, numbersIn(code.lines().moduleText(), language),
                                std::inserter(earlierNumbers_.lost, earlierNumbers_.lost.end()));
  }

  Result<WrongOperation> rank(const MutantRunner &runner) {
    WrongOperation found;
    if (const uint32_t condition = reader_.guardOfCriterion(); condition != Slice::none) {
      found.guard = reader_.executionOf(condition);
      guardLine_ = reader_.lineOf(condition);
      ran_[guardLine_].score *= weight::guard;
    }

    scores_ = ran_;
    for (const uint32_t line : best(sharingLines))
      shareWithFolded(line, ran_.at(line).score);
    for (const uint32_t line : changed_)
      if (code_.isOperation(line))
        scores_[line].score = std::max(scores_[line].score, weight::unseen);
    for (auto &[line, suspicion] : scores_)
      if (!changed_.empty() && !changed_.contains(line))
        suspicion.score *= weight::unchanged;

    const TappedCode tapped(code_, runner.taps);
    std::map<uint32_t, Repair> repairs;
    if (Result<std::map<uint32_t, Repair>> tried = promoteRepaired(tapped, runner))
      repairs = std::move(*tried);
    else if (tried.error().kind == ErrorKind::Cancelled)
      return tl::unexpected(tried.error());

    if (repairs.empty() && !scores_.empty() && changed_.size() != 1) {
      const Result<uint32_t> line = evidence_.findUndefinedLine();
      if (!line && line.error().kind == ErrorKind::Cancelled)
        return tl::unexpected(line.error());
      blameUndefined(line.value_or(0));
    }
    blameDroppedValues(repairs);

    // Where many lines can make up for a skipped store, only its condition is known to be wrong.
    if (const std::vector<uint32_t> first = best(listedSuspects);
        repairs.contains(guardLine_) && repairs[guardLine_].failedCount == 0 &&
        first.size() == listedSuspects && first[0] != guardLine_ &&
        scores_[first[0]].score < sureLead * scores_[first.back()].score)
      scores_[guardLine_].score = std::nextafter(scores_[first[0]].score, INFINITY);
    const std::vector<uint32_t> lines = best(listedSuspects);
    if (lines.empty() ||
        (scores_[lines[0]].score <= weight::unseen && changed_.size() > listedSuspects))
      return fail(ErrorKind::Unsupported,
                  "no instruction that ran can be traced to a line that the pass changed");
    const Suspicion &first = scores_[lines[0]];
    const double lead = lines.size() == 1 ? INFINITY : first.score / scores_[lines[1]].score;
    // On one input alone, many a change gives the right results by accident.
    const auto repair = repairs.find(lines[0]);
    found.isSure = changed_.size() == 1 ? changed_.contains(lines[0])
                   : repair == repairs.end()
                       ? first.hasRightOperands && lead >= unrepairedLead
                       : lead >= sureLead && !repair->second.inverts &&
                             repair->second.heldCount > 0 && repair->second.failedCount == 0;
    std::vector<Repair> shown;
    for (const uint32_t line : lines)
      if (repairs.contains(line) && repairs[line].failedCount == 0)
        shown.push_back(repairs[line]);
    const auto explained = shown.empty() ? std::vector<SuspectOperation>()
                                         : TRY(explainRepairs(tapped, shown, runner));
    for (const uint32_t line : lines) {
      const auto own = std::ranges::find(shown, line, &Repair::line);
      found.suspects.push_back(own != shown.end() ? explained[own - shown.begin()]
                                                  : suspectOn(line));
    }
    return found;
  }

private:
  /// Puts the lines that a small change makes right before all others. Gives the likeliest of each.
  Result<std::map<uint32_t, Repair>> promoteRepaired(const TappedCode &tapped,
                                                     const MutantRunner &runner) {
    std::map<uint32_t, Repair> repairs;
    if (runner.capacity == 0 || scores_.empty())
      return repairs;
    const double highest = scores_.at(best(1).front()).score;
    std::map<uint32_t, double> weights;
    for (const auto &[line, suspicion] : scores_)
      if (code_.isOperation(line))
        weights[line] = std::pow(suspicion.score / highest, weight::suspicionPower);
    for (Repair &repair : TRY(findRepairs(tapped, weights, earlierNumbers_, runner)))
      if (const uint32_t line = repair.line; !repairs.contains(line)) {
        scores_[line].score = highest * weight::repaired * weights[line] * repair.likelihood;
        repairs[line] = std::move(repair);
      }
    return repairs;
  }

  std::vector<uint32_t> best(size_t count) const {
    std::vector<uint32_t> lines;
    lines.reserve(scores_.size());
    for (const auto &[line, suspicion] : scores_)
      lines.push_back(line);
    std::ranges::sort(lines, {}, [&](uint32_t line) {
      const Suspicion &suspicion = scores_.at(line);
      return std::tuple(-suspicion.score, suspicion.step, line);
    });
    lines.resize(std::min(lines.size(), count));
    return lines;
  }

  bool hasNewNumber(uint32_t line) const {
    return std::ranges::any_of(code_.tokensOn(line), [&](const Token &token) {
      return token.kind == TokenKind::Number && !earlierNumbers_.all.contains(withSign(token));
    });
  }

  /// Values say nothing there, so the operation and what feeds it are all there is to go by.
  void blameUndefined(uint32_t line) {
    const double highest = std::max(1.0, scores_.at(best(1).front()).score);
    std::set<uint32_t> seen;
    std::set<uint32_t> open{line};
    double share = weight::undefined;
    while (share > weight::unseen) {
      for (const uint32_t each : std::exchange(open, {})) {
        if (!code_.isOperation(each) || !seen.insert(each).second)
          continue;
        scores_[each].score +=
            highest * share * (hasNewNumber(each) ? weight::newlyUndefined : 1) *
            (changed_.empty() || changed_.contains(each) ? 1 : weight::unchanged);
        for (const StageCode::Use &use : code_.usesOn(each))
          open.insert(use.definition);
      }
      share *= weight::feedsUndefined;
    }
  }

  /// No mutant can put one tensor in place of another, or use a value that a lowering has deleted.
  void blameDroppedValues(const std::map<uint32_t, Repair> &repairs) {
    if (scores_.empty() || scores_.rbegin()->first - scores_.begin()->first > droppedValueLines)
      return;
    const UnusedValues unused(code_, scores_.begin()->first, scores_.rbegin()->first);
    const auto count = static_cast<double>(unused.count());
    double highest = 0;
    for (const auto &[line, suspicion] : scores_)
      highest = std::max(highest, repairs.contains(line) ? 0 : suspicion.score);
    for (auto &[line, suspicion] : scores_)
      if (!repairs.contains(line) && unused.couldServe(line))
        suspicion.score +=
            (suspicion.score + (weight::unseen * highest)) * weight::droppedValue / (count * count);
  }

  /// Views and indexed accesses have their operands in brackets.
  bool isArithmetic(uint32_t line) const {
    const std::span tokens = code_.tokensOn(line);
    return code_.usesOn(line).size() >= 2 &&
           std::ranges::none_of(tokens.begin(), std::ranges::find(tokens, ":", &Token::text),
                                &Token::nesting);
  }

  /// Constants, casts and views leave no instruction, so what they get wrong shows in their users.
  void shareWithFolded(uint32_t user, double score) {
    for (const StageCode::Use &use : code_.usesOn(user)) {
      const uint32_t line = use.definition;
      if (line == 0 || !code_.isOperation(line) ||
          (ran_.contains(line) && code_.constantOn(line).empty()))
        continue;
      const double share =
          score * (hasNewNumber(line) || isArithmetic(line) ? weight::foldedOddly : weight::folded);
      if (double &own = scores_[line].score; share > std::max(own, weight::unseen)) {
        own = share;
        shareWithFolded(line, score * weight::foldedFurther);
      }
    }
  }

  SuspectOperation suspectOn(uint32_t line) const {
    const Suspicion &suspicion = scores_.at(line);
    if (suspicion.step == Slice::none) {
      Execution execution = code_.operationOn(line);
      execution.value = code_.constantOn(line);
      return {std::move(execution)};
    }
    SuspectOperation suspect{reader_.executionOf(suspicion.step)};
    if (reader_.staysWithinLine(suspicion.step)) {
      Execution bare = code_.operationOn(line);
      bare.thread = suspect.execution.thread;
      bare.iteration = suspect.execution.iteration;
      return {std::move(bare)};
    }
    if (suspicion.expected)
      suspect.expected = reader_.spell(*suspicion.expected, suspicion.step);
    if (suspect.expected == suspect.execution.value)
      suspect.expected.clear();
    return suspect;
  }

  const Evidence &evidence_;
  const StageCode &code_;
  const SliceReader reader_;
  /// By line: what the run says, and that with what the text says.
  std::map<uint32_t, Suspicion> ran_;
  std::map<uint32_t, Suspicion> scores_;
  std::set<uint32_t> changed_;
  uint32_t guardLine_ = 0;
  Numbers earlierNumbers_;
};

} // namespace

Result<WrongOperation> findWrongOperation(const Evidence &evidence, const StageCode &code,
                                          const MutantRunner &runner) {
  return Ranking(evidence, code).rank(runner);
}

} // namespace irscope
