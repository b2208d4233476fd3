#include "core/ir/IrLanguage.h"

#include "core/ir/FlowGraph.h"
#include "core/ir/SourceLocation.h"
#include "core/support/Hash.h"
#include "core/support/Text.h"

namespace irscope {

std::unique_ptr<DumpBody> IrLanguage::startDump(size_t /*units*/, bool /*isTyped*/) const {
  return nullptr;
}

std::vector<SyntaxProblem> IrLanguage::findProblems(std::string_view /*text*/) const {
  return {};
}

std::vector<Token> IrLanguage::lex(std::string_view text) const {
  std::vector<Token> tokens;
  lex(text, Comments::Drop, tokens);
  return tokens;
}

WordRole IrLanguage::roleOf(const Token &word, const Token & /*last*/, char /*previous*/) const {
  return word.startsLine || word.text.find('.') != std::string_view::npos ? WordRole::Operation
                                                                          : WordRole::Other;
}

bool IrLanguage::isAlias(const Token & /*token*/, const Token & /*next*/) const {
  return false;
}

Result<Outline> IrLanguage::outline(std::string_view text) const {
  return Outline{.tokens = lex(text)};
}

Result<std::vector<SymbolEntry>> IrLanguage::listSymbols(std::string_view text) const {
  std::vector<SymbolEntry> entries;
  for (int number = 0; const std::string_view line : splitLines(text)) {
    ++number;
    if (std::optional<SymbolEntry> entry = symbolIn(line))
      entries.emplace_back(std::move(*entry)).line = number;
  }
  return entries;
}

Result<IrLanguage::OperationCounts> IrLanguage::countOperations(std::string_view text) const {
  OperationCounts counts;
  for (const std::string_view line : splitLines(text))
    if (const std::string_view opcode = opcodeIn(line); !opcode.empty())
      ++counts[std::string(opcode)];
  return counts;
}

std::string_view IrLanguage::dialectOf(std::string_view /*operation*/) const {
  return nameOf(id);
}

std::vector<LocalMention> IrLanguage::findLocalMentions(const Outline & /*outline*/,
                                                        size_t /*token*/) const {
  return {};
}

bool IrLanguage::opensFunction(std::string_view /*line*/) const {
  return false;
}

bool IrLanguage::continuesFunction(std::string_view /*line*/, size_t /*indent*/) const {
  return false;
}

Result<TextLocations> IrLanguage::findLocations(std::string_view /*text*/) const {
  return TextLocations();
}

Result<std::vector<FlowGraph>> IrLanguage::findControlFlow(std::string_view /*text*/) const {
  return fail(ErrorKind::Unsupported, "irscope does not read the control flow of {}", title);
}

Result<std::unique_ptr<CanonicalText>> IrLanguage::canonicalize(std::string_view text) const {
  return CanonicalText::ofLines(text, *this, [&](std::string_view line) { return codeIn(line); });
}

void IrLanguage::alignLineBreaks(std::string & /*before*/, std::string & /*after*/) const {}

Result<std::optional<bool>> IrLanguage::isSameCode(std::string_view a, std::string_view b) const {
  if (a == b || a.empty() || b.empty())
    return a == b;
  return compareCode(a, b);
}

uint64_t IrLanguage::shapeOfLine(std::string_view line) const {
  uint64_t shape = 0;
  for (const Token &token : lex(line))
    shape = mixHash(shape, token.isLocalName() ? 0 : hashText(token.text));
  return shape;
}

uint64_t IrLanguage::shapeOfDefinition(std::string_view text) const {
  uint64_t shape = 0;
  scan(text, [&](const Token &token) {
    if (token.kind == TokenKind::Word || token.kind == TokenKind::Number)
      shape = mixHash(shape, hashText(token.text));
    return true;
  });
  return shape;
}

Result<std::optional<bool>> IrLanguage::compareCode(std::string_view a, std::string_view b) const {
  const auto code = [&](std::string_view line) { return codeIn(line); };
  return std::ranges::equal(splitLines(trim(a)), splitLines(trim(b)), {}, code, code);
}

std::string_view IrLanguage::opcodeIn(std::string_view /*line*/) const {
  return {};
}

std::optional<SymbolEntry> IrLanguage::symbolIn(std::string_view /*line*/) const {
  return std::nullopt;
}

std::string_view IrLanguage::codeIn(std::string_view line) const {
  return line;
}

bool IrLanguage::someLeadingLine(std::string_view text, bool (*holds)(std::string_view line)) {
  for (; !text.empty(); text.remove_prefix(firstLineOf(text).size())) {
    const std::string_view line = trim(firstLineOf(text));
    if (holds(line))
      return true;
    if (!line.empty() && line.find_first_of(";/*") != 0)
      break;
  }
  return false;
}

} // namespace irscope
