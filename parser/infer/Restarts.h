#pragma once

#include "parser/infer/RunSequence.h"

namespace irscope {

/// Nothing in a log parts two similar programs under one pipeline, as with `--split-input-file`:
/// they look like one program under a pipeline that repeats. Wherever both readings fit, this makes
/// `unknown` each verdict that rests on a dump from the other side of the possible boundary. The
/// runs may be of several compilations, since only the whole log may show the pipeline repeat.
void doubtRestarts(const RunSequence &runs, NamePool &names);

} // namespace irscope
