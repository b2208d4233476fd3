#pragma once

#include "replay/bundle/Array.h"
#include "replay/run/ptx/Syntax.h"

#include <set>

/// What the statements of a PTX function read and write, by name and without regard to order.
namespace irscope::ptx {

using Names = std::set<std::string_view>;
using Statements = std::vector<const Statement *>;

void collect(const Scope &scope, Statements &statements);
void collect(const Operand &operand, Names &names);

bool mentions(const Operand &operand, const Names &names);
/// Whether an operand after the first does.
bool reads(const Statement &statement, const Names &names);
bool has(const Statement &statement, std::string_view modifier);

/// The type of a statement's sources, which is its last.
Type sourceType(const Statement &statement);
/// None for any but a single float.
std::optional<ElementType> floatType(Type type);

} // namespace irscope::ptx
