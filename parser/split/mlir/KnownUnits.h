#pragma once

#include "core/support/FlatMap.h"
#include "parser/split/LoggedDump.h"

#include <map>

namespace irscope {

/// A dump in which each run of known units has given way to one tiny operation.
struct AbridgedDump {
  struct StandIn {
    std::vector<UnitPtr> units;
    OperationKinds kinds;
    size_t end = 0;
  };

  std::string text;
  /// By where each begins in the text.
  std::map<size_t, StandIn> standIns;
};

/// Remembers the latest text of each function and global, so that a dump of their module need not
/// lex them again. At module scope, that is nearly all of every dump.
class KnownUnits {
public:
  /// `unit` stands directly in a container, and holds no other.
  void remember(std::string_view text, const UnitPtr &unit, bool hasRegions,
                const OperationKinds &kinds);

  /// Gives nothing where no unit is known. It goes by lines alone, so the caller must check that
  /// each stand-in comes out as the child of a container.
  std::optional<AbridgedDump> abridge(std::string_view text) const;

private:
  struct Known {
    size_t size = 0;
    ContentHash hash;
    UnitPtr unit;
    bool hasRegions = false;
    OperationKinds kinds;
  };

  /// By the hash of how each starts.
  FlatMap<uint64_t, Known> known_;
};

} // namespace irscope
