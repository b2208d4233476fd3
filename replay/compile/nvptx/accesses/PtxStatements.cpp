#include "replay/compile/nvptx/accesses/PtxStatements.h"

#include <algorithm>

namespace irscope::ptx {

void collect(const Scope &scope, Statements &statements) {
  for (const auto &item : scope.items) {
    if (const auto *statement = std::get_if<Statement>(&item))
      statements.push_back(statement);
    else if (const auto *inner = std::get_if<Scope>(&item))
      collect(*inner, statements);
  }
}

void collect(const Operand &operand, Names &names) {
  if (!operand.name.empty())
    names.insert(operand.name);
  for (const Operand &element : operand.elements)
    collect(element, names);
}

bool mentions(const Operand &operand, const Names &names) {
  return names.contains(operand.name) ||
         std::ranges::any_of(operand.elements, [&](auto &each) { return mentions(each, names); });
}

bool reads(const Statement &statement, const Names &names) {
  return statement.operands.size() > 1 &&
         std::any_of(statement.operands.begin() + 1, statement.operands.end(),
                     [&](const Operand &operand) { return mentions(operand, names); });
}

bool has(const Statement &statement, std::string_view modifier) {
  return std::ranges::count(statement.modifiers, modifier) > 0;
}

Type sourceType(const Statement &statement) {
  Type type = Type::None;
  for (const std::string_view modifier : statement.modifiers)
    type = typeNamed(modifier).value_or(type);
  return type;
}

std::optional<ElementType> floatType(Type type) {
  switch (type) {
  case Type::F16:
    return ElementType::F16;
  case Type::Bf16:
    return ElementType::BF16;
  case Type::F32:
    return ElementType::F32;
  case Type::F64:
    return ElementType::F64;
  default:
    return std::nullopt;
  }
}

} // namespace irscope::ptx
