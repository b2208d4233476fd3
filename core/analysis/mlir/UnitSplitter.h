#pragma once

#include "core/analysis/LoggedDump.h"
#include "core/store/TraceWriter.h"

namespace irscope {

/// Cuts MLIR into units and stores them. Fails with BadInput on text that holds no operation or is
/// past a limit. With `asModule`, a lone operation stands in the module that a source file implies.
Result<SplitDump> splitMlir(std::string_view text, TraceWriter &writer, bool asModule = false);

} // namespace irscope
