#pragma once

#include "app/irscope/Command.h"

#include <span>

namespace irscope {

/// The body of the man page's COMMANDS section, in roff.
std::string manSectionOf(std::span<const std::unique_ptr<Command>> commands);

} // namespace irscope
