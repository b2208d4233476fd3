#include "core/ir/Demangle.h"

#include "core/support/Text.h"

#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace irscope {
namespace {

/// Substitutions can make a demangled name exponentially longer, and nesting costs stack.
constexpr size_t maxMangledBytes = 1024;

/// Takes one of Rust's escapes, `$LT$` or `$u7b$`, and gives its character; else 0.
char takeRustEscape(std::string_view &text) {
  constexpr std::array<std::string_view, 8> escapes{"$LT$", "$GT$", "$LP$", "$RP$",
                                                    "$RF$", "$BP$", "$SP$", "$C$"};
  for (size_t i = 0; i < escapes.size(); ++i)
    if (takePrefix(text, escapes[i]))
      return "<>()&*@,"[i];
  uint8_t code = 0;
  if (text.size() < 5 || !text.starts_with("$u") || text[4] != '$' ||
      std::from_chars(&text[2], &text[4], code, 16).ec != std::errc() || code >= 0x80)
    return 0;
  text.remove_prefix(code == 0 ? 0 : 5);
  return static_cast<char>(code);
}

/// Rust's older scheme passes for a C++ name that ends in a hash: `core::fmt::h0123456789abcdef`.
std::string finishRustName(std::string name) {
  constexpr size_t hashLength = 16;
  const size_t hash = name.rfind("::h");
  if (hash == std::string::npos || std::min(name.find_first_not_of("0123456789abcdef", hash + 3),
                                            name.size()) != hash + 3 + hashLength)
    return name;
  std::string plain;
  for (std::string_view rest = std::string_view(name).substr(0, hash); !rest.empty();) {
    if (rest.starts_with("_$") && (plain.empty() || plain.ends_with("::")))
      rest.remove_prefix(1);
    if (const char escaped = takeRustEscape(rest); escaped != 0) {
      plain += escaped;
    } else if (takePrefix(rest, "..")) {
      plain += "::";
    } else {
      plain += rest.front();
      rest.remove_prefix(1);
    }
  }
  return plain;
}

} // namespace

std::string demangle(std::string_view symbols) {
  std::string names;
  while (!symbols.empty()) {
    const std::string symbol(symbols.substr(0, symbols.find(", ")));
    names += symbol.size() > maxMangledBytes ? symbol : finishRustName(llvm::demangle(symbol));
    symbols.remove_prefix(symbol.size());
    names += takePrefix(symbols, ", ") ? ", " : "";
  }
  return names;
}

} // namespace irscope
