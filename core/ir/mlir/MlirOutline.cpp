#include "core/ir/mlir/MlirOutline.h"

#include <algorithm>

namespace irscope {
namespace {

class Outliner {
public:
  Outliner(std::string_view text, Outline &outline)
      : text_(text), outline_(outline), tokens_(outline.tokens) {}

  Result<void> readFile() {
    while (at_ < tokens_.size()) {
      if (startsAlias(at_))
        readAlias();
      else if (peek(at_).is("{-#"))
        readResources();
      else
        outline_.operations.push_back(TRY(readOperation(0)));
    }
    return {};
  }

private:
  const Token &peek(size_t index) const {
    static const Token end{TokenKind::End, true, {}};
    return index < tokens_.size() ? tokens_[index] : end;
  }

  size_t columnOf(size_t index) const {
    const size_t offset = offsetIn(text_, tokens_[index].text);
    const size_t lineEnd = offset == 0 ? std::string_view::npos : text_.rfind('\n', offset - 1);
    return lineEnd == std::string_view::npos ? offset : offset - lineEnd - 1;
  }

  bool startsAlias(size_t index) const {
    const TokenKind kind = peek(index).kind;
    return (kind == TokenKind::Attribute || kind == TokenKind::Type) && peek(index + 1).is("=");
  }

  /// The token after `%a, %b:2 =`, or `index` where no such list starts there.
  size_t skipResults(size_t index) const {
    size_t i = index;
    while (peek(i).kind == TokenKind::Value) {
      i += peek(i + 1).is(":") && peek(i + 2).kind == TokenKind::Number ? 3 : 1;
      if (peek(i).is("="))
        return i + 1;
      if (!peek(i++).is(","))
        break;
    }
    return index;
  }

  /// Whether the line that starts at `index` ends the statement that began in `column`.
  bool endsStatement(size_t index, size_t column) const {
    const Token &token = peek(index);
    switch (token.kind) {
    case TokenKind::Value:
      return skipResults(index) != index;
    case TokenKind::String:
      return peek(index + 1).is("(");
    case TokenKind::Word:
      // scf.index_switch prints its regions in the column of the operation itself.
      if (token.is("case") || token.is("default") || token.is("else") || token.is("do"))
        return false;
      return columnOf(index) <= column ||
             (token.text.find('.') != std::string_view::npos && !peek(index + 1).is("="));
    case TokenKind::Block:
      return peek(index + 1).is(":") || columnOf(index) <= column;
    default:
      return startsAlias(index) || token.is("{-#");
    }
  }

  bool opensRegion(size_t index) const {
    if (!peek(index).is("{") || !peek(index + 1).startsLine)
      return false;
    // A dictionary spread over lines starts with `key =`.
    const TokenKind first = peek(index + 1).kind;
    return (first != TokenKind::Word && first != TokenKind::String) || !peek(index + 2).is("=");
  }

  void readAlias() {
    AliasDefinition alias{tokens_[at_].text, {at_ + 2, at_ + 2}};
    at_ += 2;
    for (int depth = 0; at_ < tokens_.size(); ++at_) {
      const bool continues = at_ == alias.value.begin || (depth > 0 && !startsAlias(at_));
      if (tokens_[at_].startsLine && !continues && columnOf(at_) == 0)
        break;
      if (tokens_[at_].startsLine && depth <= 0 && !continues && endsStatement(at_, SIZE_MAX))
        break;
      depth += tokens_[at_].nesting();
    }
    alias.value.end = at_;
    outline_.aliases.push_back(alias);
  }

  void readResources() {
    outline_.resources.begin = at_;
    while (at_ < tokens_.size() && !tokens_[at_++].is("#-}")) {
    }
    outline_.resources.end = at_;
  }

  Result<Operation> readOperation(size_t regionDepth) {
    Operation op;
    op.tokens.begin = at_;
    op.nameToken = std::min(skipResults(at_), tokens_.size() - 1);
    const Token &name = tokens_[op.nameToken];
    op.generic = name.kind == TokenKind::String && name.text.size() >= 2;
    op.name = op.generic ? name.text.substr(1, name.text.size() - 2) : name.text;
    if (!op.generic)
      op.symbol = leadingSymbol(op.nameToken + 1);

    const size_t column = tokens_[at_].startsLine ? columnOf(at_) : 0;
    int depth = 0;
    int braces = 0;
    for (at_ = op.nameToken + 1; at_ < tokens_.size();) {
      const Token &token = tokens_[at_];
      // Only a brace can close the region, whatever other bracket is left open.
      if (token.is("}") && braces == 0 && regionDepth > 0)
        break;
      if (token.startsLine && depth <= 0 && endsStatement(at_, column))
        break;
      if (opensRegion(at_)) {
        op.regions.push_back(TRY(readRegion(regionDepth + 1)));
        continue;
      }
      if (braces == 1 && op.symbol.empty() && token.is("sym_name") && peek(at_ + 1).is("=") &&
          peek(at_ + 2).kind == TokenKind::String)
        op.symbol = unquote(peek(at_ + 2).text);
      depth += token.nesting();
      braces += token.is("{") ? 1 : token.is("}") ? -1 : 0;
      ++at_;
    }
    op.tokens.end = at_;
    return op;
  }

  /// Reads `private constant @name`: linkage and visibility come before the name.
  std::string leadingSymbol(size_t index) const {
    while (!peek(index).startsLine &&
           (peek(index).kind == TokenKind::Word || peek(index).kind == TokenKind::String))
      ++index;
    const Token &token = peek(index);
    return token.kind == TokenKind::Symbol && !token.startsLine ? unquote(token.text) : "";
  }

  Result<Region> readRegion(size_t regionDepth) {
    if (regionDepth > maxRegionDepth)
      return fail(ErrorKind::BadInput, "regions are nested more than {} deep", maxRegionDepth);
    Region region;
    region.tokens.begin = at_++;
    while (at_ < tokens_.size() && !tokens_[at_].is("}")) {
      if (tokens_[at_].kind == TokenKind::Block)
        region.labels.push_back(readLabel());
      else
        region.operations.push_back(TRY(readOperation(regionDepth)));
    }
    at_ = std::min(at_ + 1, tokens_.size());
    region.tokens.end = at_;
    return region;
  }

  TokenRange readLabel() {
    const size_t begin = at_++;
    for (int depth = 0; at_ < tokens_.size() && (depth > 0 || !tokens_[at_].startsLine);) {
      depth += tokens_[at_].nesting();
      if (tokens_[at_++].is(":") && depth == 0)
        break;
    }
    return {begin, at_};
  }

  std::string_view text_;
  Outline &outline_;
  const std::vector<Token> &tokens_;
  size_t at_ = 0;
};

} // namespace

std::string_view Outline::textOf(TokenRange range) const {
  if (range.begin == range.end)
    return {};
  const std::string_view last = tokens[range.end - 1].text;
  return {tokens[range.begin].text.data(), last.data() + last.size()};
}

Result<Outline> outlineMlir(std::string_view text) {
  Outline outline;
  outline.tokens = lexMlir(text);
  TRY(Outliner(text, outline).readFile());
  return outline;
}

} // namespace irscope
