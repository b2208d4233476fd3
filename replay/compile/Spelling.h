#pragma once

#include <llvm/Support/raw_ostream.h>

#include <string>

namespace irscope {

/// A type or an attribute of MLIR or LLVM, as it is printed.
template <typename Printable> std::string spelling(const Printable &printable) {
  std::string text;
  llvm::raw_string_ostream(text) << printable;
  return text;
}

} // namespace irscope
