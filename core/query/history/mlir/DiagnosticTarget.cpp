#include "core/query/history/mlir/DiagnosticTarget.h"

#include "core/ir/mlir/Definitions.h"
#include "core/ir/mlir/OperationNames.h"
#include "core/support/Text.h"

#include <algorithm>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;

struct Candidate {
  const Operation *op = nullptr;
  std::vector<std::string> enclosing;
  /// The first token of each of those.
  std::vector<size_t> enclosingAt;
  /// The symbol of the innermost of those that has one.
  std::string_view scope;
};

void collect(const std::vector<Operation> &operations, std::string_view name, Candidate &place,
             std::vector<Candidate> &found) {
  for (const Operation &op : operations) {
    const std::string full =
        fullOperationName(op.name, place.enclosing.empty() ? "" : place.enclosing.back());
    if (full == name)
      found.emplace_back(place).op = &op;
    const std::string_view scope = place.scope;
    place.enclosing.push_back(full);
    place.enclosingAt.push_back(op.tokens.begin);
    place.scope = op.symbol.empty() || op.regions.empty() ? scope : op.symbol;
    for (const Region &region : op.regions)
      collect(region.operations, name, place, found);
    place.enclosing.pop_back();
    place.enclosingAt.pop_back();
    place.scope = scope;
  }
}

std::vector<Candidate> operationsNamed(const Outline &outline, std::string_view name) {
  std::vector<Candidate> found;
  Candidate place;
  collect(outline.operations, name, place, found);
  return found;
}

/// What follows `see current operation:`; else empty.
std::string_view quoteIn(const Diagnostic &diagnostic) {
  constexpr std::string_view lead = "see current operation:";
  const size_t start = diagnostic.text.find(lead);
  return start == none ? "" : trim(std::string_view(diagnostic.text).substr(start + lead.size()));
}

/// The first `'dialect.name'` in a message.
std::string_view operationNamedIn(std::string_view message) {
  for (size_t open = message.find('\''); open != none;) {
    const size_t close = message.find('\'', open + 1);
    if (close == none)
      break;
    const std::string_view quoted = message.substr(open + 1, close - open - 1);
    if (MlirLexer(quoted).next().text == quoted && quoted.find('.') != none)
      return quoted;
    open = message.find('\'', close + 1);
  }
  return {};
}

/// The tokens of an operation outside its regions, aliases written out, sorted. Custom and generic
/// syntax share its types, numbers and attribute names.
std::vector<std::string> traitsOf(const Outline &outline, const Definitions &definitions,
                                  const Operation &op) {
  std::vector<std::string> traits;
  size_t next = op.tokens.begin;
  const auto addUpTo = [&](size_t end) {
    for (const Token &token : outline.tokensOf({next, end})) {
      const std::span<const Token> value = definitions.alias(token);
      for (const Token &each : value.empty() ? std::span(&token, 1) : value)
        if (each.kind != TokenKind::Punctuation && each.kind != TokenKind::Value)
          traits.push_back(each.kind == TokenKind::String || each.kind == TokenKind::Symbol
                               ? unquote(each.text)
                               : std::string(each.text));
    }
  };
  for (const Region &region : op.regions) {
    addUpTo(region.tokens.begin);
    next = region.tokens.end;
  }
  addUpTo(op.tokens.end);
  std::ranges::sort(traits);
  return traits;
}

/// Whether the operation's `loc(...)`, through any aliases, is `file:3:7`.
bool standsAt(const Outline &outline, const Definitions &definitions, const Operation &op,
              std::string_view location) {
  const size_t line = location.rfind(':', location.rfind(':') - 1);
  if (line == none)
    return false;
  const size_t from = op.regions.empty() ? op.tokens.begin : op.regions.back().tokens.end - 1;
  const std::string_view end = outline.textOf({from, op.tokens.end});
  const std::string own(end.substr(std::min(end.rfind(" loc("), end.size())));
  const std::string wanted = fmt::format("\"{}", location.substr(line));
  const std::string all = own + definitions.aliasesNeededBy(own);
  const size_t at = all.find(wanted);
  return at != none && std::isdigit(static_cast<unsigned char>(all[at + wanted.size()])) == 0;
}

/// Where another note quotes an operation around this one, its place there tells which it is.
Result<const Candidate *> placeByOuterQuote(std::string_view quote, std::string_view name,
                                            std::span<const Candidate> candidates,
                                            std::span<const Diagnostic> diagnostics) {
  const std::string_view firstLine = trim(quote.substr(0, quote.find('\n')));
  for (const Diagnostic &diagnostic : diagnostics) {
    const std::string_view outer = quoteIn(diagnostic);
    const size_t at = outer.find(firstLine);
    if (at == none || at == 0 || outer.rfind(firstLine) != at)
      continue;
    const Outline outline = TRY(outlineMlir(outer));
    const std::vector<Candidate> quoted = operationsNamed(outline, name);
    const size_t place = std::ranges::count_if(quoted, [&](const Candidate &each) {
      return offsetIn(outer, outline.tokens[each.op->tokens.begin].text) < at;
    });
    std::vector<const Candidate *> inScope;
    for (const Candidate &candidate : candidates)
      if (place < quoted.size() && candidate.scope == quoted[place].scope)
        inScope.push_back(&candidate);
    if (inScope.size() == quoted.size() && place < quoted.size())
      return inScope[place];
  }
  return nullptr;
}

/// The candidates that fit best: by location, by place in another quote, or by similarity.
Result<std::vector<const Candidate *>> choose(const Outline &outline, std::string_view name,
                                              std::span<const Candidate> candidates,
                                              const Diagnostic &error, std::string_view quote,
                                              std::span<const Diagnostic> diagnostics) {
  if (!quote.empty())
    if (const Candidate *placed = TRY(placeByOuterQuote(quote, name, candidates, diagnostics)))
      return std::vector{placed};

  // With no note, the line of source under the error is the best similarity.
  const std::vector<std::string_view> lines = splitLines(error.text);
  const Outline quoted = TRY(outlineMlir(!quote.empty()     ? quote
                                         : lines.size() > 1 ? lines[1]
                                                            : ""));
  const std::vector<std::string> wanted =
      quoted.operations.empty() ? std::vector<std::string>()
                                : traitsOf(quoted, Definitions(quoted), quoted.operations.front());
  const Definitions definitions(outline);
  std::vector<const Candidate *> best;
  std::pair<bool, ptrdiff_t> bestFit;
  for (const Candidate &candidate : candidates) {
    const std::vector<std::string> traits = traitsOf(outline, definitions, *candidate.op);
    std::vector<std::string_view> shared;
    std::ranges::set_intersection(traits, wanted, std::back_inserter(shared));
    const std::pair fit(standsAt(outline, definitions, *candidate.op, error.location),
                        wanted.empty() ? 0 : 2 * std::ssize(shared) - std::ssize(traits));
    if (best.empty() || fit > bestFit) {
      best.clear();
      bestFit = fit;
    }
    if (fit == bestFit)
      best.push_back(&candidate);
  }
  return best;
}

LocatedTarget describe(std::string_view text, const Outline &outline, std::string_view name,
                       std::span<const Candidate> all, std::span<const Candidate *const> best) {
  const std::vector<std::string_view> lines = splitLines(text);
  const auto lineOf = [&](size_t token) {
    return static_cast<int>(
        std::ranges::upper_bound(lines, outline.tokens[token].text.data(), std::less(),
                                 [](std::string_view line) { return line.data(); }) -
        lines.begin());
  };
  const Candidate &chosen = *best.front();
  const int first = lineOf(chosen.op->tokens.begin);
  LocatedTarget located{{.name = std::string(name),
                         .firstLine = first,
                         .lastLine = lineOf(chosen.op->tokens.end - 1),
                         .text = std::string(trim(lines[first - 1])),
                         .enclosing = chosen.enclosing}};
  for (const Candidate *other : best.subspan(1))
    located.target.lookalikes.push_back(lineOf(other->op->tokens.begin));
  for (const Candidate &other : all) {
    if (&other == &chosen)
      continue;
    SameNamedOp &same = located.sameNamed.emplace_back(SameNamedOp{lineOf(other.op->tokens.begin)});
    for (size_t depth = 0; depth < other.enclosing.size(); ++depth)
      if (std::ranges::count(chosen.enclosingAt, other.enclosingAt[depth]) == 0)
        same.apartIn[lineOf(other.enclosingAt[depth])] = other.enclosing[depth];
  }
  return located;
}

} // namespace

Result<std::optional<LocatedTarget>> locateTarget(std::string_view text,
                                                  std::span<const Diagnostic> diagnostics) {
  const Outline outline = TRY(outlineMlir(text));
  for (size_t i = 0; i < diagnostics.size(); ++i) {
    if (diagnostics[i].severity != "error")
      continue;
    std::string_view quote;
    for (size_t note = i + 1;
         quote.empty() && note < diagnostics.size() && diagnostics[note].severity == "note"; ++note)
      quote = quoteIn(diagnostics[note]);
    const Outline quoted = TRY(outlineMlir(quote));
    const std::string name = quoted.operations.empty()
                                 ? std::string(operationNamedIn(diagnostics[i].message))
                                 : fullOperationName(quoted.operations.front().name, {});
    const std::vector<Candidate> candidates = operationsNamed(outline, name);
    if (!candidates.empty())
      return describe(text, outline, name, candidates,
                      TRY(choose(outline, name, candidates, diagnostics[i], quote, diagnostics)));
  }
  return std::nullopt;
}

} // namespace irscope
