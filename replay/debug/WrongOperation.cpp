#include "replay/debug/WrongOperation.h"

#include "core/query/diff/Diff.h"
#include "replay/debug/SliceReader.h"
#include "replay/debug/Suspicion.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

constexpr size_t listedSuspects = 3;
/// The lines whose neighbours in the text are looked at.
constexpr size_t sharingLines = 12;
/// By this factor the first must lead to be named alone.
constexpr double sureLead = 3;

namespace weight {
constexpr double unchanged = 0.01;
/// What an operation passes on to one that the back end has folded into it, and to one that also
/// has a number which the earlier stage lacks.
constexpr double folded = 0.4;
constexpr double newNumber = 1.5;
/// For a changed line of which the run shows nothing.
constexpr double unseen = 0.02;
constexpr double guard = 4;
} // namespace weight

class Ranking {
public:
  Ranking(const Slice &good, const Slice &bad, std::string_view earlierText, const StageCode &code)
      : bad_(bad), code_(code), reader_(bad, code), ran_(weighLines(good, bad)) {
    const Language language = code.lines().language();
    if (const Result<Diff> diff =
            diffTexts(earlierText, code.lines().moduleText(), DiffMode::Structural, language))
      for (const DiffRow &row : diff->rows)
        if (row.kind == RowKind::Added || row.kind == RowKind::Modified)
          changed_.insert(row.after.number);
    irLanguage(language).scan(earlierText, [&](const Token &token) {
      if (token.kind == TokenKind::Number)
        earlierNumbers_.insert(token.text);
      return true;
    });
  }

  std::optional<WrongOperation> rank() {
    WrongOperation found;
    if (const uint32_t condition = reader_.guardOfCriterion(); condition != Slice::none) {
      found.guard = reader_.executionOf(condition);
      Suspicion &suspicion = ran_[reader_.lineOf(condition)];
      suspicion.score *= weight::guard;
    }

    scores_ = ran_;
    for (const uint32_t line : best(sharingLines))
      shareWithFolded(line, ran_.at(line).score, 0);
    for (const uint32_t line : changed_)
      if (isOperation(line))
        scores_[line].score = std::max(scores_[line].score, weight::unseen);
    for (auto &[line, suspicion] : scores_)
      if (!changed_.empty() && !changed_.contains(line))
        suspicion.score *= weight::unchanged;

    const std::vector<uint32_t> lines = best(listedSuspects);
    if (getenv("DBG"))
      for (const uint32_t line : best(10)) {
        auto &s = scores_[line];
        fmt::print(stderr, "{:.3f} L{} ch={} step={} {} {} {}\n", s.score, line,
                   changed_.contains(line), (int)s.step,
                   s.step == Slice::none ? "" : bad_.statementOf(bad_.steps[s.step]).operation,
                   s.expected.has_value() + s.hasRightOperands,
                   code_.lines().textAt(line).substr(0, 110));
      }
    if (lines.empty() ||
        (scores_[lines[0]].step == Slice::none && scores_[lines[0]].score <= weight::unseen &&
         changed_.size() > listedSuspects))
      return std::nullopt;
    found.isSure =
        lines.size() == 1 || scores_[lines[0]].score >= sureLead * scores_[lines[1]].score;
    for (const uint32_t line : lines)
      found.suspects.push_back(suspectOn(line));
    return found;
  }

private:
  std::vector<uint32_t> best(size_t count) const {
    std::vector<uint32_t> lines;
    for (const auto &[line, suspicion] : scores_)
      lines.push_back(line);
    std::ranges::sort(lines, {}, [&](uint32_t line) {
      const Suspicion &suspicion = scores_.at(line);
      return std::tuple(-suspicion.score, suspicion.step, line);
    });
    lines.resize(std::min(lines.size(), count));
    return lines;
  }

  bool isOperation(uint32_t line) const {
    const std::span tokens = code_.tokensOn(line);
    return !tokens.empty() && tokens.front().kind != TokenKind::Block &&
           std::ranges::count(tokens, TokenKind::Value, &Token::kind) != 0 &&
           (tokens.front().kind == TokenKind::Value ||
            std::ranges::count(tokens, TokenKind::Symbol, &Token::kind) == 0 ||
            !tokens.back().is("{"));
  }

  bool hasNewNumber(uint32_t line) const {
    return std::ranges::any_of(code_.tokensOn(line), [&](const Token &token) {
      return token.kind == TokenKind::Number && !earlierNumbers_.contains(token.text);
    });
  }

  /// Constants, casts and views leave no instruction, so what they get wrong shows in their users.
  void shareWithFolded(uint32_t user, double score, int depth) {
    constexpr int depthLimit = 4;
    std::set<uint32_t> seen;
    for (const StageCode::Use &use : code_.usesOn(user)) {
      const uint32_t line = use.definition;
      if (line == 0 || !isOperation(line) || !seen.insert(line).second ||
          (ran_.contains(line) && code_.constantOn(line).empty()))
        continue;
      scores_[line].score += score * (hasNewNumber(line) ? weight::newNumber : weight::folded);
      if (depth < depthLimit)
        shareWithFolded(line, score * 0.8, depth + 1);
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
    if (suspicion.expected)
      suspect.expected = reader_.spell(*suspicion.expected, suspicion.step);
    if (suspect.expected == suspect.execution.value)
      suspect.expected.clear();
    return suspect;
  }

  const Slice &bad_;
  const StageCode &code_;
  const SliceReader reader_;
  /// By line: what the run says, and that with what the text says.
  std::map<uint32_t, Suspicion> ran_;
  std::map<uint32_t, Suspicion> scores_;
  std::set<uint32_t> changed_;
  std::set<std::string_view> earlierNumbers_;
};

} // namespace

std::optional<WrongOperation> findWrongOperation(const Slice &good, const Slice &bad,
                                                 std::string_view earlierText,
                                                 const StageCode &code) {
  return Ranking(good, bad, earlierText, code).rank();
}

} // namespace irscope
