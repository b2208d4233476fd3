#pragma once

#include "core/ir/IrLanguage.h"

namespace irscope {

/// For a language in which a name holds for a whole function: the mentions of the name at `wanted`,
/// from the token that `opensFunction` before it up to the next. It takes none for a definition.
inline std::vector<LocalMention> mentionsWithinFunction(std::span<const Token> tokens,
                                                        size_t wanted,
                                                        bool (*opensFunction)(const Token &)) {
  // LLVM defines a block as `exit:` and uses it as `%exit`.
  const auto bareName = [&](size_t token) {
    return tokens[token].text.substr(tokens[token].text.starts_with('%') ? 1 : 0);
  };
  size_t token = wanted;
  while (token > 0 && !opensFunction(tokens[token]))
    --token;
  std::vector<LocalMention> mentions;
  do {
    if (tokens[token].isLocalName() && bareName(token) == bareName(wanted))
      mentions.push_back({token});
  } while (++token < tokens.size() && !opensFunction(tokens[token]));
  return mentions;
}

} // namespace irscope
