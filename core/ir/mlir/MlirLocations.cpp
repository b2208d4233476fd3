#include "core/ir/mlir/MlirLocations.h"

#include "core/ir/LeadingNumber.h"
#include "core/ir/LineIndex.h"
#include "core/ir/mlir/Definitions.h"

#include <utility>

namespace irscope {
namespace {

using Tokens = std::span<const Token>;

bool take(Tokens &tokens, std::string_view spelling) {
  const bool isNext = !tokens.empty() && tokens.front().is(spelling);
  tokens = tokens.subspan(isNext ? 1 : 0);
  return isNext;
}

/// Of `:12`; 0 where something else comes next.
int takeCoordinate(Tokens &tokens) {
  if (tokens.size() < 2 || !tokens[0].is(":") || tokens[1].kind != TokenKind::Number)
    return 0;
  return leadingNumber(std::exchange(tokens, tokens.subspan(2))[1].text);
}

class LocationParser {
public:
  explicit LocationParser(const Outline &outline) : definitions_(outline) {}

  /// Takes one location from the front of `tokens`.
  SourceLocation parse(Tokens &tokens, int depth = 0) {
    constexpr int maxDepth = 256;
    if (tokens.empty() || depth > maxDepth)
      return tokens = {}, SourceLocation();
    const Token &first = std::exchange(tokens, tokens.subspan(1)).front();
    if (first.kind == TokenKind::String)
      return parseFileOrName(unquote(first.text), tokens, depth);
    if (first.is("fused"))
      return parseFused(tokens, depth);
    if (!(first.is("loc") || first.is("callsite")) || !take(tokens, "("))
      return ofAlias(first, depth);
    SourceLocation location = parse(tokens, depth + 1);
    if (take(tokens, "at")) {
      SourceLocation caller = parse(tokens, depth + 1);
      std::ranges::move(caller.frames, std::back_inserter(location.frames));
      location.frames.resize(std::min(location.frames.size(), SourceLocation::maxFrames));
      if (location.name.empty())
        location.name = std::move(caller.name);
    }
    take(tokens, ")");
    return location;
  }

private:
  SourceLocation ofAlias(const Token &alias, int depth) {
    // The empty entry ends a cycle.
    if (Tokens value = definitions_.alias(alias); aliases_.try_emplace(alias.text).second)
      aliases_[alias.text] = parse(value, depth + 1);
    return aliases_[alias.text];
  }

  SourceLocation parseFileOrName(std::string text, Tokens &tokens, int depth) {
    SourceLocation location;
    if (!tokens.empty() && tokens.front().is(":")) {
      const int line = takeCoordinate(tokens);
      const int column = takeCoordinate(tokens);
      // A range ends in `to 4:9` or `to :9`.
      if (take(tokens, "to")) {
        tokens = tokens.subspan(!tokens.empty() && tokens[0].kind == TokenKind::Number ? 1 : 0);
        takeCoordinate(tokens);
      }
      if (line > 0)
        location.frames.push_back({std::move(text), line, column});
      return location;
    }
    if (take(tokens, "(")) {
      location = parse(tokens, depth + 1);
      take(tokens, ")");
    }
    location.name = std::move(text);
    return location;
  }

  SourceLocation parseFused(Tokens &tokens, int depth) {
    for (int open = take(tokens, "<") ? 1 : 0; open > 0 && !tokens.empty();
         tokens = tokens.subspan(1))
      open += tokens.front().is("<") ? 1 : tokens.front().is(">") ? -1 : 0;
    SourceLocation chosen;
    for (bool more = take(tokens, "["); more; more = take(tokens, ","))
      if (SourceLocation part = parse(tokens, depth + 1);
          chosen.frames.empty() && (chosen.name.empty() || !part.frames.empty()))
        chosen = std::move(part);
    take(tokens, "]");
    return chosen;
  }

  Definitions definitions_;
  std::unordered_map<std::string_view, SourceLocation> aliases_;
};

class LocationFinder {
public:
  LocationFinder(std::string_view text, const Outline &outline)
      : outline_(outline), lines_(text), parser_(outline) {}

  TextLocations find() && {
    for (const AliasDefinition &alias : outline_.aliases)
      if (Tokens value = outline_.tokensOf(alias.value); isDebugInformation(value)) {
        for (int line = lines_.lineOf(alias.name); line <= lines_.lineOf(value.back().text); ++line)
          found_.tableLines.push_back(line);
        // In this order, a long chain of aliases is never deep.
        const Token name{.kind = TokenKind::Attribute, .text = alias.name};
        parser_.parse(value = {&name, 1});
      }
    for (const Operation &op : outline_.operations)
      visit(op);
    return std::move(found_);
  }

private:
  static bool isDebugInformation(Tokens value) {
    return !value.empty() && (value[0].is("loc") || value[0].text.starts_with("#llvm.di_"));
  }

  void visit(const Operation &op) {
    std::vector<TokenRange> own;
    size_t next = op.tokens.begin;
    for (const Region &region : op.regions) {
      noteSpellings(own.emplace_back(next, region.tokens.begin + 1));
      auto label = region.labels.begin();
      const auto noteLabelsBefore = [&](size_t token) {
        for (; label != region.labels.end() && label->begin < token; ++label)
          noteSpellings(*label);
      };
      for (const Operation &inner : region.operations) {
        noteLabelsBefore(inner.tokens.begin);
        visit(inner);
      }
      noteLabelsBefore(region.tokens.end);
      // A region that is cut short has no brace.
      next = region.tokens.end - (outline_.tokens[region.tokens.end - 1].is("}") ? 1 : 0);
    }
    const int location = placeOf(noteSpellings(own.emplace_back(next, op.tokens.end)));
    for (const TokenRange range : own)
      if (location >= 0 && range.begin < range.end)
        for (int line = lineOf(range.begin); line <= lineOf(range.end - 1); ++line)
          found_.assign(line, location);
  }

  /// Gives the location that ends the range, if one does.
  TokenRange noteSpellings(TokenRange range) {
    const std::vector<Token> &tokens = outline_.tokens;
    for (size_t i = range.begin + 1; i + 1 < range.end; ++i) {
      // After `=`, a location is an attribute's value, and so is code.
      if (!tokens[i].is("loc") || !tokens[i + 1].is("(") || tokens[i - 1].is("="))
        continue;
      size_t end = i + 2;
      int depth = 1;
      for (; depth > 0 && end < range.end && !tokens[end].startsLine; ++end)
        depth += tokens[end].nesting();
      if (depth == 0) {
        const int line = lineOf(i);
        const std::string_view text = lines_.textOf(line);
        const size_t begin = offsetIn(text, tokens[i].text);
        if (found_.spellings.empty() || found_.spellings.back().line < line ||
            found_.spellings.back().end <= begin)
          found_.spellings.push_back({line, begin - (begin > 0 && text[begin - 1] == ' ' ? 1 : 0),
                                      offsetIn(text, tokens[end - 1].text) + 1});
        if (end == range.end)
          return {i, end};
      }
      i = end - 1;
    }
    return {};
  }

  int placeOf(TokenRange spelling) {
    const auto [place, isNew] = places_.try_emplace(outline_.textOf(spelling));
    if (Tokens tokens = outline_.tokensOf(spelling); isNew)
      place->second = found_.add(parser_.parse(tokens));
    return place->second;
  }

  int lineOf(size_t token) const { return lines_.lineOf(outline_.tokens[token].text); }

  const Outline &outline_;
  LineIndex lines_;
  LocationParser parser_;
  std::unordered_map<std::string_view, int> places_;
  TextLocations found_;
};

} // namespace

Result<TextLocations> findMlirLocations(std::string_view text) {
  if (text.find("loc(") == std::string_view::npos)
    return TextLocations();
  return LocationFinder(text, TRY(outlineMlir(text))).find();
}

} // namespace irscope
