#pragma once

#include "core/ir/IrLanguage.h"
#include "core/ir/SourceLocation.h"
#include "replay/debug/Execution.h"
#include "replay/driver/StageLines.h"

#include <memory>

namespace irscope {

/// The module that was compiled for a stage, read line by line. Lines count from 1.
class StageCode {
public:
  static Result<std::unique_ptr<StageCode>> of(const Trace &trace, int stage, Side side,
                                               std::string module);

  const StageLines &lines() const { return lines_; }
  /// Empty past the text.
  std::span<const Token> tokensOn(uint32_t line) const;

  struct Use {
    std::string name;
    /// Its line; 0 where the text does not show one.
    uint32_t definition = 0;
  };
  /// The values that the line names and does not define, in order.
  std::vector<Use> usesOn(uint32_t line) const;
  /// The number that the line defines as a constant, of each element if it has several; else empty.
  std::string constantOn(uint32_t line) const;

  /// With nothing of any run.
  Execution operationOn(uint32_t line) const;

private:
  uint32_t lineOf(const Token &token) const;

  StageLines lines_;
  Outline outline_;
  TextLocations locations_;
  std::vector<std::string_view> texts_;
};

} // namespace irscope
