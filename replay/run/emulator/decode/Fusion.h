#pragma once

#include "replay/run/emulator/decode/ProgramBuilder.h"

namespace irscope::emulator {

/// Fuses `mul` into `add` and `sub` where none names a rounding, by the rule that ptxas 13.0 shows:
/// every use of the product, through moves and negations, must be such a sum in the same basic
/// block. Products with one use go first. Of two products a sum takes the one with fewer uses, or
/// else the first. Branch targets index `code`.
void fuseProducts(std::vector<Instruction> &code, ProgramBuilder &builder,
                  DecodedFunction &decoded);

} // namespace irscope::emulator
