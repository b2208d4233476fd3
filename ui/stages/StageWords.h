#pragma once

#include "core/trace/Stage.h"
#include "ui/common/Badges.h"

namespace irscope::ui {

/// The verdict, then the flags.
std::vector<Badge> badgesOf(const Stage &stage);
/// The one of them that matters most.
Badge mainBadgeOf(const Stage &stage);

/// `@entry`, demangled; empty where the unit has no name.
QString symbolOf(const Stage &stage);
/// `func.func @entry`, or as much of that as the log shows.
QString unitOf(const Stage &stage);
/// The same, but a C++ function has its whole signature.
QString fullUnitOf(const Stage &stage);
/// The pass, or else `Input`.
QString passOf(const Stage &stage);
/// Its number, pass, unit and verdict, on lines of their own.
QString describe(const Stage &stage);

} // namespace irscope::ui
