#pragma once

namespace irscope {

/// Sets the allocator up for a short run over large texts. Call it before any thread starts.
void tuneHeap();

} // namespace irscope
