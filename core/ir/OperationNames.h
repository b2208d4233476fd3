#pragma once

#include "core/ir/Language.h"
#include "core/support/Result.h"

#include <map>
#include <string>

namespace irscope {

/// An MLIR operation's name with the dialect that its printer may leave out: `return` within a
/// `func.func` is `func.return`. `enclosing` is the full name of the operation around it, or empty.
std::string fullOperationName(std::string_view name, std::string_view enclosing);

/// How often a text holds each operation, or each opcode of another language than MLIR.
Result<std::map<std::string, int>> countOperations(std::string_view text, Language language);

} // namespace irscope
