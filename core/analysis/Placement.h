#pragma once

#include "core/analysis/LoggedDump.h"

#include <span>

namespace irscope {

/// Which unit of the program a dump shows.
struct Placement {
  UnitPath path;
  /// False where several units have the dump's name and the log does not settle which it is.
  bool certain = true;
};

/// Places every dump. A nested dump names only its own operation and symbol, so among units that
/// share those it is placed by the symbols inside it, then by the order in which a pass manager
/// visits them, then by its resemblance to each.
Result<std::vector<Placement>> placeDumps(std::span<const LoggedDump> dumps,
                                          const PieceStore &pieces);

} // namespace irscope
