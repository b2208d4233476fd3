#pragma once

#include "app/irscope/Command.h"

#include <span>

namespace irscope {

/// What a shell may put for the last of `words`, which follow the program's name: a line for each
/// word, with its help after a tab. Empty where a file or a free value belongs.
std::string completionsOf(std::span<const std::unique_ptr<Command>> commands,
                          std::span<const std::string_view> words);

} // namespace irscope
