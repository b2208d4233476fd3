#pragma once

#include <array>
#include <string_view>

namespace irscope {

/// irLanguage() gives what is known of each.
enum class Language { Mlir, Llvm, Machine, Ptx, Plain };

/// As traces and JSON spell them, in the order of the enumeration.
inline constexpr std::array<std::string_view, 5> languageNames{"mlir", "llvm", "mir", "ptx",
                                                               "text"};

constexpr std::string_view nameOf(Language language) {
  return languageNames[static_cast<size_t>(language)];
}

} // namespace irscope
