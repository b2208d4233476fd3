#pragma once

#include "core/ir/IrLanguage.h"

namespace irscope {

/// An operation's name with the dialect that its printer may leave out: `return` within a
/// `func.func` is `func.return`. `enclosing` is the full name of the operation around it, or empty.
std::string fullOperationName(std::string_view name, std::string_view enclosing);

/// By their full names.
IrLanguage::OperationCounts countMlirOperations(const Outline &outline);

/// `outline` is that of `text`.
std::vector<SymbolEntry> listMlirSymbols(std::string_view text, const Outline &outline);

} // namespace irscope
