#include "replay/run/ptx/ParseVariable.h"

#include "replay/run/ptx/ParseOperand.h"

#include <algorithm>
#include <bit>

namespace irscope::ptx {
namespace {

constexpr uint64_t variableByteLimit = uint64_t{1} << 36;
/// The zeros after a short inner list take memory, and no text.
constexpr uint64_t paddedByteLimit = uint64_t{1} << 26;
constexpr uint64_t alignmentLimit = uint64_t{1} << 20;

/// All that comes before the name.
Variable parseQualifiers(TokenStream &tokens) {
  Variable variable{.line = tokens.peek().line};
  if (!atVariable(tokens)) {
    tokens.unexpected("a state space such as `.param`");
    return variable;
  }
  variable.space = *spaceNamed(tokens.next().text);

  // What follows `.ptr` describes the memory pointed at.
  bool pointee = false;
  while (tokens.at(Token::Kind::Directive)) {
    const std::string_view word = tokens.next().text;
    if (const auto type = typeNamed(word)) {
      variable.type = *type;
    } else if (word == "texref" || word == "samplerref" || word == "surfref") {
      variable.type = Type::B64;
    } else if (word == "v2" || word == "v4" || word == "v8") {
      variable.vectorWidth = word[1] - '0';
    } else if (word == "align") {
      const uint64_t alignment = parseCount(tokens);
      if (pointee)
        continue;
      if (!std::has_single_bit(alignment) || alignment > alignmentLimit)
        tokens.reject(fmt::format("an alignment must be a power of two up to {}", alignmentLimit));
      variable.alignment = alignment;
    } else if (word == "attribute") {
      tokens.skipBrackets('(', ')');
    } else if (word == "ptr") {
      pointee = true;
    } else if (!pointee || !spaceNamed(word)) {
      tokens.reject(fmt::format("`.{}` is not a type or qualifier of a variable", word));
    }
  }
  if (variable.type == Type::None)
    tokens.unexpected("a type");
  variable.sizeInBytes = bytesOf(variable.type) * variable.vectorWidth;
  variable.alignment = std::max(variable.alignment, variable.sizeInBytes);
  return variable;
}

/// `table+8` or `generic(table)+8`.
Relocation parseAddressConstant(TokenStream &tokens) {
  Relocation address{.symbol = tokens.expect(Token::Kind::Identifier, "a name")};
  if (address.symbol == "generic" && tokens.take('(')) {
    address.generic = true;
    address.symbol = tokens.expect(Token::Kind::Identifier, "a name");
    tokens.expect(')');
  }
  address.addend = parseAddend(tokens);
  return address;
}

void parseInitialElement(TokenStream &tokens, Variable &variable) {
  const unsigned bytes = bytesOf(variable.type);
  std::optional<Relocation> address;
  uint64_t bits = 0;
  if (tokens.at(Token::Kind::Identifier)) {
    address = parseAddressConstant(tokens);
  } else {
    bits = literalBits(parseLiteral(tokens), variable.type);
    // `0xFF00(table)` is one byte of an address, in a packed structure.
    if (tokens.take('(')) {
      address = parseAddressConstant(tokens);
      address->firstByte = std::countr_zero(bits) / 8 % 8;
      tokens.expect(')');
    }
  }
  if (address) {
    address->byteOffset = variable.initialBytes.size();
    address->bytes = std::min(bytes, 8 - address->firstByte);
    variable.relocations.push_back(*address);
  }
  for (unsigned index = 0; index < bytes; ++index, bits >>= 8)
    variable.initialBytes.push_back(static_cast<std::byte>(bits));
}

/// `strides` holds the size of one element at each level of braces.
void parseInitializer(TokenStream &tokens, Variable &variable, const std::vector<uint64_t> &strides,
                      size_t level) {
  if (!tokens.take('{'))
    return parseInitialElement(tokens, variable);
  if (level >= strides.size())
    return tokens.reject("an initializer has more braces than its variable has dimensions");
  if (tokens.take('}'))
    return;
  size_t start = variable.initialBytes.size();
  do {
    // An inner list may be short.
    if (tokens.at('{') && variable.initialBytes.size() < start) {
      if (start > paddedByteLimit)
        return tokens.reject(
            fmt::format("`{}` has a short inner list in an initializer of over {} bytes",
                        variable.name, paddedByteLimit));
      variable.initialBytes.resize(start);
    }
    start = variable.initialBytes.size() + strides[level];
    parseInitializer(tokens, variable, strides, level + 1);
  } while (tokens.take(','));
  tokens.expect('}');
}

/// The name and all that follows it.
Variable parseDeclarator(TokenStream &tokens, Variable variable) {
  variable.name = tokens.expect(Token::Kind::Identifier, "a name");
  if (tokens.take('<')) {
    variable.rangeSize = parseCount(tokens);
    tokens.expect('>');
  }

  std::vector<uint64_t> extents;
  while (extents.size() < nestingLimit && tokens.take('[')) {
    extents.push_back(tokens.at(']') ? 0 : parseCount(tokens));
    tokens.expect(']');
  }
  if (variable.vectorWidth > 1)
    extents.push_back(variable.vectorWidth);
  std::vector<uint64_t> strides(extents.size());
  uint64_t size = bytesOf(variable.type);
  for (size_t level = extents.size(); level-- > 0;) {
    strides[level] = size;
    if (__builtin_mul_overflow(size, extents[level], &size) || size > variableByteLimit)
      tokens.reject(fmt::format("`{}` is larger than {} bytes", variable.name, variableByteLimit));
  }
  variable.sizeInBytes = size;

  if (tokens.take('=')) {
    parseInitializer(tokens, variable, strides, 0);
    if (size == 0)
      variable.sizeInBytes = variable.initialBytes.size();
    if (variable.initialBytes.size() > variable.sizeInBytes)
      tokens.reject(fmt::format("`{}` has more initial values than elements", variable.name));
  }
  return variable;
}

} // namespace

bool atVariable(const TokenStream &tokens) {
  return tokens.at(Token::Kind::Directive) && spaceNamed(tokens.peek().text);
}

std::vector<Variable> parseVariables(TokenStream &tokens) {
  const Variable qualifiers = parseQualifiers(tokens);
  std::vector<Variable> variables;
  do
    variables.push_back(parseDeclarator(tokens, qualifiers));
  while (tokens.take(','));
  tokens.expect(';');
  return variables;
}

std::vector<Variable> parseParameters(TokenStream &tokens) {
  std::vector<Variable> parameters;
  tokens.expect('(');
  if (tokens.take(')'))
    return parameters;
  do
    parameters.push_back(parseDeclarator(tokens, parseQualifiers(tokens)));
  while (tokens.take(','));
  tokens.expect(')');
  return parameters;
}

} // namespace irscope::ptx
