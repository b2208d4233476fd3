#pragma once

#include "core/trace/PieceStore.h"
#include "parser/infer/Stages.h"

namespace irscope {

/// Places every dump of a compilation. A nested dump names only its own operation and symbol, so
/// among units that share those it is placed by its folder, by the symbols inside it, by the order
/// in which a pass manager visits them, then by its similarity to each.
Result<std::vector<Placement>> placeDumps(std::span<const LoggedDump> dumps,
                                          const PieceStore &pieces);

} // namespace irscope
