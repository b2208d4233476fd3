#pragma once

#include "core/producers/Producer.h"
#include "core/trace/VerdictDraft.h"
#include "parser/split/LoggedDump.h"

#include <span>

namespace irscope {

/// Words a doubt with the switches that would settle it, where the log's compiler has them.
class Advice {
public:
  Advice() = default;
  explicit Advice(std::span<const LoggedDump> dumps);

  /// `remedy` names switches of MLIR's or LLVM's tools.
  VerdictDraft unknown(std::string_view why, std::string_view remedy) const;

private:
  ProducerDetector producer_;
};

} // namespace irscope
