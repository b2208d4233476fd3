#include "replay/compile/syntax/Rewrite.h"

#include "core/support/Text.h"

namespace irscope::syntax {
namespace {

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

} // namespace

Result<std::string> Rewriter::operation(const Operation &op) {
  // Its result came and went, so only one that has a result parses.
  if (op.name == "memref.assume_alignment" && !op.hasResults())
    return "";
  if (const std::optional<std::string> rewritten = TRY(applyRules(op)))
    return *rewritten + "\n";
  const std::string_view dialect = dialectOf(op.name);
  if (producer_.owns(dialect) || isAnyOf(dialect, {"amdgpu", "rocdl", "spirv"}))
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

std::vector<const Rule *> Rewriter::rulesFor(const Operation &op) const {
  std::vector<const Rule *> found;
  for (const Rules *rules : producer_.ruleSetsFor(op)) {
    for (const Rule &rule : *rules) {
      if (rule.covers(op.name))
        found.push_back(&rule);
    }
  }
  return found;
}

Result<std::optional<std::string>> Rewriter::applyRules(const Operation &op) {
  const std::vector<const Rule *> rules = rulesFor(op);
  if (rules.empty())
    return std::nullopt;
  std::vector<Token> header =
      TRY(producer_.holdsCode(op) ? headerWithArguments(stage_, op)
                                  : stage_.expand({op.nameToken + 1, op.tokens.end}));
  producer_.noteOmissions(op.name, header, caveats_);
  producer_.dropAsides(op, header);
  for (const Rule *rule : rules) {
    std::optional<Match> match = Match::make(rule->pattern, header, producer_, freshNames_);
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
  if (!producer_.holdsCode(op))
    return "";
  Region region = op.regions.front();
  if (startsWithLabel(region))
    region.labels.erase(region.labels.begin());
  return TRY(contents(region)).append(producer_.impliedTerminator(op));
}

Result<std::string> Rewriter::tokens(TokenRange range) {
  const std::vector<Token> expanded = TRY(stage_.expand(range));
  noteSymbols(expanded);
  producer_.noteOmissions({}, expanded, caveats_);
  return producer_.spellUpstream(expanded) + " ";
}

void Rewriter::noteSymbols(Tokens tokens) {
  for (const Token &token : tokens) {
    if (token.kind == TokenKind::Symbol)
      referenced_.insert(unquote(token.text));
  }
}

Result<std::string> respell(const StageTokens &stage, const ProducerSyntax &producer) {
  Rewriter rewriter(stage, producer);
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

} // namespace irscope::syntax
