#pragma once

#include <array>
#include <string_view>

namespace irscope {

enum class Language { Mlir, Llvm, Machine, Ptx, Plain };

/// As traces and JSON spell them, in the order of the enumeration.
inline constexpr std::array<std::string_view, 5> languageNames{"mlir", "llvm", "mir", "ptx",
                                                               "text"};

constexpr std::string_view nameOf(Language language) {
  return languageNames[static_cast<size_t>(language)];
}

/// The compiler's flag that dumps the IR before each pass.
constexpr std::string_view beforeFlagOf(Language language) {
  return language == Language::Mlir ? "--mlir-print-ir-before-all" : "-print-before-all";
}

} // namespace irscope
