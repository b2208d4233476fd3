#include "replay/run/ptx/ParseOperand.h"

#include <bit>
#include <charconv>

namespace irscope::ptx {
namespace {

using Kind = Operand::Kind;

template <typename T, typename... Base>
bool readWhole(std::string_view text, T &value, Base... base) {
  const char *end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base...);
  return error == std::errc() && stop == end;
}

std::optional<Operand> readNumber(std::string_view text) {
  Operand number;
  const auto digits = [&](Kind kind, std::string_view part, int base) -> std::optional<Operand> {
    number.kind = kind;
    return readWhole(part, number.value, base) ? std::optional(number) : std::nullopt;
  };
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;
  if (prefix == 'f' && text.size() == 10)
    return digits(Kind::Float32, text.substr(2), 16);
  if (prefix == 'd' && text.size() == 18)
    return digits(Kind::Float64, text.substr(2), 16);
  if (text.ends_with('U'))
    text.remove_suffix(1);
  if (prefix == 'x' || prefix == 'b')
    return digits(Kind::Integer, text.substr(2), prefix == 'x' ? 16 : 2);
  if (text.find_first_of(".eE") == std::string_view::npos)
    return digits(Kind::Integer, text, text[0] == '0' ? 8 : 10);

  double value = 0;
  if (!readWhole(text, value))
    return std::nullopt;
  return Operand{.kind = Kind::Float64, .value = std::bit_cast<uint64_t>(value)};
}

Operand parseNumber(TokenStream &tokens) {
  std::optional<Operand> number;
  if (tokens.at(Token::Kind::Number))
    number = readNumber(tokens.peek().text);
  if (!number) {
    tokens.unexpected("a number of at most 64 bits");
    return {};
  }
  tokens.next();
  return std::move(*number);
}

Operand parseSignedNumber(TokenStream &tokens, bool negative = false) {
  while (tokens.at('+') || tokens.at('-'))
    negative ^= tokens.next().text == "-";
  Operand number = parseNumber(tokens);
  if (negative && number.kind == Kind::Integer)
    number.value = -number.value;
  else if (negative)
    number.value ^= uint64_t{1} << (number.kind == Kind::Float32 ? 31 : 63);
  return number;
}

Operand parseName(TokenStream &tokens) {
  Operand name{.kind = Kind::Name, .negated = tokens.take('!')};
  name.name = tokens.expect(Token::Kind::Identifier, "an operand");
  if (tokens.at(Token::Kind::Directive))
    name.component = tokens.next().text;
  name.value = parseAddend(tokens);
  return name;
}

Operand withAddend(Operand literal, TokenStream &tokens) {
  if (literal.kind == Kind::Integer)
    literal.value += parseAddend(tokens);
  return literal;
}

Operand parseAfterMinus(TokenStream &tokens) {
  if (!tokens.at(Token::Kind::Identifier))
    return withAddend(parseSignedNumber(tokens, true), tokens);
  Operand name = parseName(tokens);
  name.minus = true;
  return name;
}

Operand parseBracketed(TokenStream &tokens, Kind kind, char close, unsigned depth) {
  Operand group{.kind = kind};
  if (depth > nestingLimit)
    tokens.reject("brackets are nested too deeply");
  if (kind == Kind::List && tokens.take(close))
    return group;
  do
    group.elements.push_back(parseOperand(tokens, depth + 1));
  while (tokens.take(','));
  tokens.expect(close);
  return group;
}

} // namespace

uint64_t literalBits(const Operand &literal, Type type) {
  if (literal.kind == Kind::Float64 && bytesOf(type) == 4)
    return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(literal.value)));
  if (literal.kind == Kind::Float32 && type == Type::F64)
    return std::bit_cast<uint64_t>(
        static_cast<double>(std::bit_cast<float>(static_cast<uint32_t>(literal.value))));
  if (type == Type::Pred)
    return literal.value != 0;
  return literal.value;
}

uint64_t parseCount(TokenStream &tokens) {
  const Operand number = parseNumber(tokens);
  if (number.kind != Kind::Integer)
    tokens.reject("expected an integer but found a fraction");
  return number.value;
}

uint64_t parseAddend(TokenStream &tokens) {
  uint64_t sum = 0;
  while (tokens.at('+') || tokens.at('-'))
    sum += parseSignedNumber(tokens).value;
  return sum;
}

Operand parseLiteral(TokenStream &tokens) {
  return withAddend(parseSignedNumber(tokens), tokens);
}

Operand parseOperand(TokenStream &tokens, unsigned depth) {
  if (tokens.take('['))
    return parseBracketed(tokens, Kind::Address, ']', depth);
  if (tokens.take('('))
    return parseBracketed(tokens, Kind::List, ')', depth);
  if (tokens.take('-'))
    return parseAfterMinus(tokens);
  if (tokens.at(Token::Kind::Number) || tokens.at('+'))
    return parseLiteral(tokens);

  Operand first =
      tokens.take('{') ? parseBracketed(tokens, Kind::Vector, '}', depth) : parseName(tokens);
  if (!tokens.take('|'))
    return first;
  return {.kind = Kind::Pair, .elements = {std::move(first), parseName(tokens)}};
}

} // namespace irscope::ptx
