#include "core/query/module/llvm/LlvmBlock.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/support/Text.h"

#include <fmt/core.h>

namespace irscope {

LlvmBlock LlvmBlock::read(std::string_view text) {
  LlvmBlock block;
  for (const std::string_view line : splitLines(text)) {
    if (isLlvmLabel(line)) {
      const std::vector<Token> tokens = lexLlvm(line);
      block.label = fmt::format("%{}", tokens.empty() ? "" : tokens.front().text);
      if (const size_t list = line.find("; preds = "); list != std::string_view::npos)
        block.statedPredecessors = localNamesIn(line.substr(list + 1));
    } else if (!block.instructions.empty() &&
               (line.starts_with("   ") || line.starts_with("  ]"))) {
      (block.instructions.back() += '\n') += line;
    } else if (!trim(line).empty()) {
      block.instructions.emplace_back(line);
    }
  }
  return block;
}

std::vector<std::string> LlvmBlock::successors() const {
  std::vector<std::string> labels;
  const std::vector<Token> tokens =
      lexLlvm(instructions.empty() ? std::string_view() : instructions.back());
  for (size_t i = 1; i < tokens.size(); ++i)
    if (tokens[i - 1].is("label"))
      labels.emplace_back(tokens[i].text);
  return labels;
}

std::vector<std::string> LlvmBlock::definitions() const {
  std::vector<std::string> names{label};
  for (const std::string &instruction : instructions)
    if (std::string result = resultOf(instruction); !result.empty())
      names.push_back(std::move(result));
  return names;
}

std::string LlvmBlock::text() const {
  std::string lines = label.substr(1) + ":\n";
  for (const std::string &instruction : instructions)
    lines += instruction + '\n';
  return lines;
}

bool isNumberedValue(std::string_view name) {
  return name.size() > 1 && name.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

std::string resultOf(std::string_view instruction) {
  const Token first = LlvmLexer(instruction).next();
  return std::string(first.kind == TokenKind::Value ? first.text : "");
}

std::string_view operationOf(std::string_view instruction) {
  instruction = trim(instruction);
  takePrefix(instruction, resultOf(instruction) + " = ");
  return instruction;
}

std::vector<std::string> localNamesIn(std::string_view text) {
  std::vector<std::string> names;
  withNames(text, [&](const std::string &name) { return names.emplace_back(name); });
  return names;
}

std::string withNames(std::string_view text,
                      const std::function<std::string(const std::string &)> &rename) {
  std::string renamed;
  size_t copied = 0;
  for (const Token &token : lexLlvm(text)) {
    if (token.kind != TokenKind::Value)
      continue;
    renamed += text.substr(copied, offsetIn(text, token.text) - copied);
    renamed += rename(std::string(token.text));
    copied = offsetIn(text, token.text) + token.text.size();
  }
  return renamed.append(text.substr(copied));
}

std::string incomingValue(std::string_view instruction, std::string_view label) {
  const size_t end = instruction.find(fmt::format(", {} ]", label));
  const size_t start = instruction.rfind("[ ", end);
  if (!operationOf(instruction).starts_with("phi ") || std::max(start, end) > instruction.size())
    return {};
  return std::string(instruction.substr(start + 2, end - start - 2));
}

} // namespace irscope
