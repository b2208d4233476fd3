#pragma once

#include "core/ir/SourceLocation.h"
#include "core/trace/Trace.h"

namespace irscope {

/// Adds the locations of the LLVM functions in `text` that have none. Other languages are left
/// alone.
///
/// A function's dump does not define its `!dbg !41`, and the module's `!41` is another, since LLVM
/// numbers metadata anew for each dump. So locations are carried along the function's dumps by the
/// diff's alignment: forward from the module's last dump, and back from its next. A line gets none
/// where the two disagree, or once 32 MiB of text have been compared.
Result<void> carryLlvmLocations(const Trace &trace, const Stage &stage, const Snapshot &snapshot,
                                std::string_view text, TextLocations &locations);

} // namespace irscope
