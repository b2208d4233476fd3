#include "replay/compile/syntax/Rewrite.h"

#include "core/support/Text.h"
#include "replay/compile/iree/syntax/Omissions.h"
#include "replay/compile/syntax/Rule.h"

#include <algorithm>
#include <array>

namespace irscope::iree {
namespace {

/// The length of the brackets that `tokens` start with, and of what they hold.
size_t lengthOfGroup(Tokens tokens) {
  const std::string_view close = tokens[0].is("(")   ? ")"
                                 : tokens[0].is("{") ? "}"
                                 : tokens[0].is("[") ? "]"
                                                     : ">";
  return std::min(findOutsideBrackets(tokens.subspan(1), close) + 2, tokens.size());
}

/// The length of a leading clause that says only where, when or under what name work is done.
size_t lengthOfAside(Tokens tokens) {
  const auto is = [&](size_t at, std::string_view spelling) {
    return at < tokens.size() && tokens[at].is(spelling);
  };
  if (tokens[0].kind == TokenKind::String ||
      isAnyOf(tokens[0].text,
              {"once", "sync", "uninitialized", "immutable", "consume", "attributes"}))
    return 1;
  if (is(0, "=") && is(1, ">") && is(2, "!stream.timepoint"))
    return 3;
  if (is(0, "{") && tokens.size() > 2 && tokens[1].kind == TokenKind::Word &&
      tokens[2].kind == TokenKind::Punctuation)
    return lengthOfGroup(tokens);
  if (!isAnyOf(tokens[0].text, {"on", "from", "to", "await", "wait"}) || !is(1, "("))
    return 0;
  const size_t length = 1 + lengthOfGroup(tokens.subspan(1));
  return length + (is(length, "=") && is(length + 1, ">") ? 2 : 0);
}

std::vector<Token> withoutAsides(Tokens tokens) {
  std::vector<Token> kept;
  while (!tokens.empty()) {
    size_t length = lengthOfAside(tokens);
    if (length == 0) {
      length = isAnyOf(tokens[0].text, {"(", "[", "{", "<"}) ? lengthOfGroup(tokens) : 1;
      kept.insert(kept.end(), tokens.begin(), tokens.begin() + length);
    }
    tokens = tokens.subspan(length);
  }
  return kept;
}

/// These print lists between braces and over several lines, which look like regions.
bool holdsCode(const Operation &op) {
  return !op.regions.empty() && op.name != "stream.cmd.dispatch" &&
         op.name != "stream.resource.pack";
}

bool startsWithLabel(const Region &region) {
  return !region.labels.empty() && region.labels.front().begin == region.tokens.begin + 1;
}

/// The header of `op`, in which the arguments of its first block stand for its first region.
Result<std::vector<Token>> headerWithArguments(const StageTokens &stage, const Operation &op) {
  std::vector<Token> header = TRY(stage.headerOf(op));
  const Region &region = op.regions.front();
  if (startsWithLabel(region) && region.labels.front().end - region.labels.front().begin > 2) {
    const size_t before = TRY(stage.expand({op.nameToken + 1, region.tokens.begin})).size();
    const std::vector<Token> arguments =
        TRY(stage.expand({region.labels.front().begin + 1, region.labels.front().end - 1}));
    header.insert(header.begin() + before, arguments.begin(), arguments.end());
  }
  return header;
}

std::vector<const Rule *> rulesFor(const Operation &op) {
  std::vector<const Rule *> found;
  const auto search = [&](const Rules &rules) {
    for (const Rule &rule : rules) {
      if (rule.covers(op.name))
        found.push_back(&rule);
    }
  };
  if (isIreeDialect(dialectOf(op.name))) {
    search(interfaceRules());
    if (!op.generic)
      std::ranges::for_each(
          std::array{&dispatchRules(), &linalgExtRules(), &flowRules(), &streamRules()},
          [&](const Rules *rules) { search(*rules); });
  } else if (!op.generic && op.regions.empty()) {
    search(driftRules());
  }
  return found;
}

} // namespace

Result<std::string> Rewriter::operation(const Operation &op) {
  // Its result came and went, so only one that has a result parses.
  if (op.name == "memref.assume_alignment" && !op.hasResults())
    return "";
  if (const std::optional<std::string> rewritten = TRY(applyRules(op)))
    return *rewritten + "\n";
  const std::string_view dialect = dialectOf(op.name);
  if (isIreeDialect(dialect) || isAnyOf(dialect, {"amdgpu", "rocdl", "spirv"}))
    return fail(ErrorKind::Unsupported, "cannot replay `{}`: {}", op.name,
                rulesFor(op).empty() && !op.generic
                    ? "it has no counterpart in upstream MLIR for CUDA"
                    : "irscope does not know this spelling of it");
  std::string text;
  size_t written = op.tokens.begin;
  for (const Region &region : op.regions) {
    text += TRY(tokens({written, region.tokens.begin}));
    text += "{\n" + TRY(contents(region)) + "}";
    written = region.tokens.end;
  }
  return text + TRY(tokens({written, op.tokens.end})) + "\n";
}

Result<std::string> Rewriter::contents(const Region &region) {
  if (!stage_.outline().tokens[region.tokens.end - 1].is("}"))
    return fail(ErrorKind::Unsupported, "the stage is cut short");
  std::string text;
  auto label = region.labels.begin();
  const auto writeLabelsBefore = [&](size_t token) -> Result<void> {
    for (; label != region.labels.end() && label->begin < token; ++label)
      text += TRY(tokens(*label)) + "\n";
    return {};
  };
  for (const Operation &op : region.operations) {
    TRY(writeLabelsBefore(op.tokens.begin));
    text += TRY(operation(op));
  }
  TRY(writeLabelsBefore(region.tokens.end));
  return text;
}

Result<std::string> Rewriter::referenced(const std::vector<const Operation *> &symbols) {
  std::string text;
  for (size_t count = SIZE_MAX; count != written_.size();) {
    count = written_.size();
    for (const Operation *op : symbols) {
      if (referenced_.contains(op->symbol) && written_.insert(op).second)
        text += TRY(operation(*op));
    }
  }
  return text;
}

std::string Rewriter::module(std::string_view operations) const {
  return fmt::format("module {{\n{}}}\n{}", operations,
                     stage_.outline().textOf(stage_.outline().resources));
}

Result<std::optional<std::string>> Rewriter::applyRules(const Operation &op) {
  const std::vector<const Rule *> rules = rulesFor(op);
  if (rules.empty())
    return std::nullopt;
  std::vector<Token> header = TRY(holdsCode(op) ? headerWithArguments(stage_, op)
                                                : stage_.expand({op.nameToken + 1, op.tokens.end}));
  noteOmissions(op.name, header, caveats_);
  if (!op.generic && isAnyOf(dialectOf(op.name), {"flow", "stream", "hal", "util"}))
    header = withoutAsides(header);
  for (const Rule *rule : rules) {
    std::optional<Match> match = Match::make(rule->pattern, header, freshNames_);
    if (!match)
      continue;
    noteSymbols(header);
    match->bind("op", std::string(op.name));
    match->bind("generic", fmt::format("\"{}\"", op.name));
    match->bind("results", TRY(tokens({op.tokens.begin, op.nameToken})));
    match->bind("body", TRY(bodyOf(op)));
    Result<std::string> text = rule->write ? rule->write(*match) : match->expand(rule->code);
    if (!text)
      return fail(ErrorKind::Unsupported, "cannot replay `{}`: {}", op.name, text.error().message);
    return std::move(*text);
  }
  return std::nullopt;
}

Result<std::string> Rewriter::bodyOf(const Operation &op) {
  if (!holdsCode(op))
    return "";
  Region region = op.regions.front();
  if (startsWithLabel(region))
    region.labels.erase(region.labels.begin());
  // A `stream.yield` of nothing is not printed.
  const bool isOpen =
      dialectOf(op.name) == "stream" &&
      (region.operations.empty() || region.operations.back().name != "stream.yield");
  return TRY(contents(region)) + (isOpen ? "scf.yield" : "");
}

Result<std::string> Rewriter::tokens(TokenRange range) {
  const std::vector<Token> expanded = TRY(stage_.expand(range));
  noteSymbols(expanded);
  noteOmissions({}, expanded, caveats_);
  return spellUpstream(expanded) + " ";
}

void Rewriter::noteSymbols(Tokens tokens) {
  for (const Token &token : tokens) {
    if (token.kind == TokenKind::Symbol)
      referenced_.insert(unquote(token.text));
  }
}

Result<std::string> respell(const StageTokens &stage) {
  Rewriter rewriter(stage);
  std::string text;
  for (const Operation &op : stage.outline().operations)
    text += TRY(rewriter.operation(op));
  return text.append(stage.outline().textOf(stage.outline().resources));
}

std::vector<const Operation *> addressesOf(std::span<const Operation> operations) {
  std::vector<const Operation *> addresses;
  for (const Operation &op : operations)
    addresses.push_back(&op);
  return addresses;
}

} // namespace irscope::iree
