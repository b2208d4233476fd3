#pragma once

#include "replay/compile/FrontEnd.h"

namespace irscope {

/// Takes any module in MLIR's own dialects whose entry is a host function or a kernel. It
/// recognizes every stage, so it is asked last. Other front ends may rewrite a stage and hand it
/// the text.
extern const FrontEnd upstreamFrontEnd;

/// The older releases of MLIR that it can fall back on, newest first.
std::vector<int> olderMlirVersions();

} // namespace irscope
