#include "replay/debug/TappedCode.h"

#include "core/ir/IrLanguage.h"
#include "replay/bundle/Numbers.h"
#include "replay/bundle/Summary.h"

#include <algorithm>

namespace irscope {
namespace {

/// How many lines without taps may lie between two that have some.
constexpr int foldedDepth = 16;

uint64_t truncated(const Tap &tap, uint64_t bits) {
  return tap.width >= 64 || tap.type == Tap::Type::Pointer
             ? bits
             : bits & ((uint64_t{1} << tap.width) - 1);
}

/// The lines at which a walk from `line` first stops.
std::set<uint32_t> nearest(uint32_t line, const auto &stops, const auto &next) {
  std::set<uint32_t> found;
  std::set<uint32_t> open{line};
  for (int depth = 0; depth <= foldedDepth; ++depth)
    for (const uint32_t each : std::exchange(open, {})) {
      if (stops(each))
        found.insert(each);
      else
        open.merge(next(each));
    }
  return found;
}

bool isLabel(const StageCode &code, uint32_t line) {
  const std::span tokens = code.tokensOn(line);
  return !tokens.empty() && tokens.front().kind == TokenKind::Block;
}

/// MLIR defines the arguments of a block at its label, and gives their values at the branches.
uint32_t lineInText(const StageCode &code, const Tap &tap) {
  // Those of a linalg body are loaded by its operation.
  if (tap.operation == "load" && tap.isFinal && code.opensRegion(tap.line) &&
      isLabel(code, tap.line + 1))
    return tap.line + 1;
  if (tap.branchLine == 0 || !irLanguage(code.lines().language()).nestsOperations() ||
      std::ranges::count(code.tokensOn(tap.line), TokenKind::Block, &Token::kind) == 0)
    return tap.line;
  uint32_t line = tap.branchLine;
  while (tap.operand == Tap::result && line > 1 && !isLabel(code, line))
    --line;
  return line;
}

} // namespace

TappedCode::TappedCode(const StageCode &code, std::vector<Tap> taps)
    : code_(code), taps_(std::move(taps)) {
  for (Tap &tap : taps_) {
    tap.line = lineInText(code, tap);
    lines_[tap.line].push_back(&tap);
    uint32_t &first = firstLines_.try_emplace(tap.function, UINT32_MAX).first->second;
    first = tap.line != 0 ? std::min(first, tap.line) : first;
  }
}

const Tap *TappedCode::find(uint32_t number) const {
  const auto found = std::ranges::lower_bound(taps_, number, {}, &Tap::number);
  return found != taps_.end() && found->number == number ? &*found : nullptr;
}

const Taps &TappedCode::tapsOn(uint32_t line) const {
  static const Taps none;
  const auto found = lines_.find(line);
  return found == lines_.end() ? none : found->second;
}

std::set<uint32_t> TappedCode::consumersOf(uint32_t line) const {
  return nearest(
      line, [&](uint32_t each) { return !tapsOn(each).empty(); },
      [&](uint32_t each) { return code_.usersOf(each); });
}

std::set<uint32_t> TappedCode::producersOf(uint32_t line) const {
  return nearest(
      line,
      [&](uint32_t each) {
        return each == 0 || !tapsOn(each).empty() || !code_.isOperation(each) ||
               code_.usesOn(each).empty();
      },
      [&](uint32_t each) {
        std::set<uint32_t> definitions;
        for (const StageCode::Use &use : code_.usesOn(each))
          definitions.insert(use.definition);
        return definitions;
      });
}

Taps TappedCode::inputsOf(uint32_t line) const {
  Taps inputs;
  for (const uint32_t consumer : consumersOf(line))
    for (const Tap *tap : tapsOn(consumer))
      if (const Tap *source = find(tap->source);
          tap->operand >= 0 &&
          (tap->isConstant ||
           (source != nullptr && (source->line != consumer || source->operation == "phi"))))
        inputs.push_back(tap);
  return inputs;
}

bool TappedCode::spells(uint32_t line, const Tap &input) const {
  const std::span tokens = code_.tokensOn(line);
  for (size_t at = 0; input.isConstant && at < tokens.size(); ++at)
    if (tokens[at].kind == TokenKind::Number || tokens[at].kind == TokenKind::Word)
      if (parseFor(input, (at > 0 && tokens[at - 1].is("-") ? "-" : "") +
                              std::string(tokens[at].text)) == input.constant)
        return true;
  return false;
}

bool TappedCode::carries(const Tap &input, uint32_t definition) const {
  const Tap *source = find(input.source);
  return std::ranges::any_of(producersOf(definition), [&](uint32_t producer) {
    if (source == nullptr)
      return producer != 0 && code_.isOperation(producer) && tapsOn(producer).empty() &&
             spells(producer, input);
    return source->line == producer ||
           (source->line == 0 && producer < firstLineOf(input) && !code_.isOperation(producer));
  });
}

Taps TappedCode::resultsOn(uint32_t line, const Tap &like) const {
  Taps results;
  std::ranges::copy_if(tapsOn(line), std::back_inserter(results), [&](const Tap *tap) {
    return tap->isFinal && tap->function == like.function && tap->hasTypeOf(like);
  });
  return results;
}

Taps TappedCode::argumentsLike(const Tap &like) const {
  return resultsOn(0, like);
}

std::optional<uint64_t> parseFor(const Tap &tap, std::string_view text) {
  if (const std::optional<ElementType> type = floatTypeOf(tap.type)) {
    const std::optional<double> number = parseNumber<double>(text);
    return number ? std::optional(floatBits(*type, *number)) : std::nullopt;
  }
  if (tap.width == 1)
    return text == "true" || text == "false" ? std::optional<uint64_t>(text == "true")
                                             : std::nullopt;
  const std::optional<int64_t> number = parseNumber<int64_t>(text);
  return number && tap.type == Tap::Type::Integer ? std::optional(truncated(tap, *number))
                                                  : std::nullopt;
}

std::string spellFor(const Tap &tap, uint64_t bits) {
  bits = truncated(tap, bits);
  if (const std::optional<ElementType> type = floatTypeOf(tap.type)) {
    Array array{*type, {}, std::vector<std::byte>(sizeInBytes(*type))};
    array.setBits(0, bits);
    return formatElement(array, 0);
  }
  if (tap.type == Tap::Type::Pointer)
    return fmt::format("{:#x}", bits);
  if (tap.width == 1)
    return bits != 0 ? "true" : "false";
  const unsigned unused = (64 - tap.width) % 64;
  return std::to_string(static_cast<int64_t>(bits << unused) >> unused);
}

} // namespace irscope
