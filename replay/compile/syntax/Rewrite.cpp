#include "replay/compile/syntax/Rewrite.h"

#include "core/support/Text.h"

namespace irscope::syntax {

Result<std::string> Rewriter::operation(const Operation &op) {
  const uint32_t line = stage_.lineOf(op);
  const uint32_t enclosing = std::exchange(line_, line);
  const Result<std::string> text = rewrite(op);
  line_ = enclosing;
  return lineMarker(line) + TRY(text) + lineMarker(enclosing);
}

Result<std::string> Rewriter::rewrite(const Operation &op) {
  // Its result came and went, so only one that has a result parses.
  if (op.name == "memref.assume_alignment" && !op.hasResults())
    return "";
  if (const std::optional<std::string> rewritten = TRY(applyRules(op)))
    return *rewritten + "\n";
  const std::string_view dialect = dialectOf(op.name);
  if (isAnyOf(dialect, {"amdgpu", "rocdl", "spirv"}) && !producer_.owns(dialect))
    return fail(ErrorKind::Unsupported,
                "cannot replay `{}`: it has no counterpart in upstream MLIR for CUDA", op.name);
  if (producer_.owns(dialect) && !op.generic)
    return inGenericForm(op);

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

Result<std::vector<Token>> Rewriter::headerOf(const Operation &op) {
  std::vector<Token> header =
      TRY(producer_.holdsCode(op) ? stage_.headerOf(op)
                                  : stage_.expand({op.nameToken + 1, op.tokens.end}));
  note(header);
  return header;
}

Result<std::optional<std::string>> Rewriter::applyRules(const Operation &op) {
  for (const Rules *rules : producer_.ruleSetsFor(op)) {
    for (const Rule &rule : *rules) {
      if (!isAmongNames(op.name, rule.operations))
        continue;
      const std::vector<Token> header = TRY(headerOf(op));
      std::optional<Match> match = Match::make(rule.pattern, header, producer_, freshNames_);
      if (!match)
        continue;
      match->bind("op", std::string(op.name));
      match->bind("generic", producer_.genericName(op.name));
      match->bind("results", TRY(tokens({op.tokens.begin, op.nameToken})));
      match->bind("body", producer_.holdsCode(op) ? TRY(contents(op.regions.front())) : "");
      Result<std::string> text = rule.write ? rule.write(*match) : match->expand(rule.code);
      if (!text)
        return fail(ErrorKind::Unsupported, "cannot replay `{}`: {}", op.name,
                    text.error().message);
      return std::move(*text);
    }
  }
  return std::nullopt;
}

/// A replay has no use for any region but the first.
Result<std::string> Rewriter::inGenericForm(const Operation &op) {
  const Result<GenericForm> form = producer_.spellGeneric(op.name, TRY(headerOf(op)));
  if (!form)
    return fail(ErrorKind::Unsupported, "cannot replay `{}`: {}", op.name, form.error().message);
  std::string region;
  if (producer_.holdsCode(op))
    region = fmt::format("({{\n{}{}}}) ",
                         form->arguments.empty() ? "" : "^irscope(" + form->arguments + "):\n",
                         TRY(contents(op.regions.front())));
  return fmt::format("{}{}({}) {}{}\n", TRY(tokens({op.tokens.begin, op.nameToken})),
                     producer_.genericName(op.name), form->operands, region, form->rest);
}

Result<std::string> Rewriter::tokens(TokenRange range) {
  const std::vector<Token> expanded = TRY(stage_.expand(range));
  note(expanded);
  return producer_.spellUpstream(expanded) + " ";
}

void Rewriter::note(Tokens tokens) {
  for (const Token &token : tokens) {
    if (token.kind == TokenKind::Symbol)
      referenced_.insert(unquote(token.text));
    else if (token.kind == TokenKind::Type || token.kind == TokenKind::Attribute)
      producer_.noteOmissions(token.text, caveats_);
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
