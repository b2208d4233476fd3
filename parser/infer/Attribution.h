#pragma once

#include "core/trace/Contents.h"

namespace irscope {

/// Gives each segment the stage whose pass was running when it was printed. A run that began, then
/// crashed or gave an error, and was the last of its compilation, is marked as failed.
void attributeSegments(TraceContents &contents);

} // namespace irscope
