#pragma once

#include "core/analysis/UnitSplitter.h"

namespace irscope {

enum class Phase {
  Before,
  After,
  /// A file of IR with no header.
  Alone,
};

/// What a dump's header says.
struct DumpHeader {
  Phase phase = Phase::After;
  std::string pass;
  std::string argument;
  bool failed = false;
  /// At module scope the header names the operation that the pass ran on, and the body is the root.
  /// Otherwise both are empty.
  std::string operation;
  std::string symbol;

  bool operator==(const DumpHeader &) const = default;
};

/// A dump as the parser hands it over.
struct LoggedDump {
  DumpHeader header;
  int64_t line = 0;
  SplitDump body;

  bool isSurelyRoot() const {
    return body.hasDefinitions || !header.operation.empty() || header.phase == Phase::Alone;
  }
  bool isLikelyRoot() const {
    return body.unit && (isSurelyRoot() || (body.unit->isModule() && body.spacedLikeRoot));
  }
};

} // namespace irscope
