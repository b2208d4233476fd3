#pragma once

#include "core/ir/Atom.h"
#include "core/ir/Token.h"

#include <span>
#include <unordered_map>

namespace irscope {

/// Starts a module whose numbers must not be looked up.
inline constexpr std::string_view splicedNote =
    "; Some functions come from later dumps, so their #N and !N are not those defined below.\n";

/// What each `#3` and `!3` of a module stands for, as a hash. Debug information has none: its nodes
/// all refer to each other, so one edit would show everywhere.
class LlvmMeanings {
public:
  /// `tokens` must outlive this. Without `withDistinct`, `distinct` nodes have no meaning either.
  LlvmMeanings(std::span<const Token> tokens, bool withDistinct);

  /// 0 for none.
  uint32_t of(std::string_view name, int depth = 0);

private:
  std::span<const Token> tokens_;
  /// Where each definition's value starts.
  std::unordered_map<std::string_view, size_t> values_;
  std::unordered_map<std::string_view, uint32_t> meanings_;
};

/// Gives each `#3` and `!3` its meaning, where the text defines it and it is not `distinct`.
void addMeanings(std::span<const Token> tokens, std::span<Atom> atoms);

} // namespace irscope
