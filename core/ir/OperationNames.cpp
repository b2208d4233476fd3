#include "core/ir/OperationNames.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/mlir/MlirOutline.h"
#include "core/support/Text.h"

#include <algorithm>

namespace irscope {
namespace {

using Counts = std::map<std::string, int>;

void countMlir(const std::vector<Operation> &operations, std::string_view enclosing,
               Counts &counts) {
  for (const Operation &op : operations) {
    const std::string name = fullOperationName(op.name, enclosing);
    ++counts[name];
    for (const Region &region : op.regions)
      countMlir(region.operations, name, counts);
  }
}

/// Of `%1 = tail call …`; empty for a line that is no instruction, such as a case of a switch.
std::string_view llvmOpcode(std::string_view line) {
  if (!line.starts_with("  ") || line.starts_with("   "))
    return {};
  LlvmLexer lexer(line);
  Token token = lexer.next();
  while (token.kind == TokenKind::Value || token.is("=") || token.text.ends_with("tail"))
    token = lexer.next();
  return token.kind == TokenKind::Word ? token.text : std::string_view();
}

/// Of `%1:gr32 = nsw ADD32rr …`: flags are in lower case, and an opcode has a capital.
std::string_view machineOpcode(std::string_view line) {
  line = withoutSlotIndex(line);
  if (!line.starts_with("  "))
    return {};
  const size_t equals = line.find(" = ");
  LlvmLexer lexer(equals < line.find("::") ? line.substr(equals) : line);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.is(":") || token.is("#") || token.kind == TokenKind::Comment)
      break;
    if (token.kind == TokenKind::Word && !token.text.starts_with('$') &&
        std::ranges::any_of(token.text, [](char c) { return c >= 'A' && c <= 'Z'; }))
      return token.text;
  }
  return {};
}

/// Of `@%p1 ld.global.f32 …;`
std::string_view ptxOpcode(std::string_view line) {
  line = trim(line);
  if (line.starts_with('@'))
    line = trim(line.substr(std::min(line.find_first_of(" \t"), line.size())));
  const bool isInstruction = line.ends_with(';') && line[0] >= 'a' && line[0] <= 'z';
  return isInstruction ? line.substr(0, line.find_first_of(". \t;")) : std::string_view();
}

} // namespace

std::string fullOperationName(std::string_view name, std::string_view enclosing) {
  if (name.find('.') != std::string_view::npos)
    return std::string(name);
  const bool builtin =
      enclosing.empty() || name == "module" || name == "unrealized_conversion_cast";
  return fmt::format("{}.{}", builtin ? "builtin" : enclosing.substr(0, enclosing.find('.')), name);
}

Result<Counts> countOperations(std::string_view text, Language language) {
  Counts counts;
  if (language == Language::Mlir) {
    countMlir(TRY(outlineMlir(text)).operations, {}, counts);
    return counts;
  }
  const auto opcodeOf = language == Language::Llvm      ? llvmOpcode
                        : language == Language::Machine ? machineOpcode
                                                        : ptxOpcode;
  for (const std::string_view line : splitLines(text))
    if (const std::string_view opcode = opcodeOf(line); !opcode.empty())
      ++counts[std::string(opcode)];
  return counts;
}

} // namespace irscope
