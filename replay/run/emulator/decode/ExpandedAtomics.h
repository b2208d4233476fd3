#pragma once

#include "replay/run/emulator/decode/ProgramBuilder.h"

namespace irscope::emulator {

/// A compiler expands an atomic that the GPU lacks into a plain load and a compare-and-swap loop,
/// and widens a narrow atomic to its word. This makes such a load atomic, as it is meant, and tells
/// a widened atomic which byte it is for. Branch targets index `code`.
void recognizeExpandedAtomics(std::vector<Instruction> &code, ProgramBuilder &builder,
                              const DecodedFunction &decoded);

/// Unoptimized code carries the expected value through the stack and through calls, which hides the
/// load that starts the loop. There every load of that size counts as atomic. `code` is the whole
/// program's, after the function above has seen each part.
void excuseUntracedLoops(std::vector<Instruction> &code);

} // namespace irscope::emulator
