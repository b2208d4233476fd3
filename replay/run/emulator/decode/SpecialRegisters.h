#pragma once

#include "replay/run/emulator/machine/Program.h"

namespace irscope::emulator {

/// One that stays the same while a thread runs, such as `%tid` with the component `x`. It has no
/// slot yet.
std::optional<SpecialRegister> findSpecialRegister(std::string_view name,
                                                   std::string_view component);

/// Whether the name is that of a clock.
bool isClockRegister(std::string_view name);

} // namespace irscope::emulator
