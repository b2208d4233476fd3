#pragma once

#include "core/ir/IrLanguage.h"
#include "replay/debug/Execution.h"
#include "replay/driver/StageWording.h"

#include <map>
#include <memory>
#include <set>

namespace irscope {

/// The module that was compiled for a stage, read line by line. Lines count from 1. Not
/// thread-safe.
class StageCode {
public:
  /// For the bundles that the request gives for this entry.
  static Result<std::unique_ptr<StageCode>> of(const Trace &trace, const CompileRequest &request,
                                               const std::string &entry);
  explicit StageCode(StageWording wording) : wording_(std::move(wording)) {}

  const StageLines &lines() const { return wording_.lines(); }
  /// Empty past the text.
  std::span<const Token> tokensOn(uint32_t line) const;

  struct Use {
    std::string name;
    /// Its line; 0 where the text does not show one.
    uint32_t definition = 0;
  };
  /// The values that the line names and does not define, in order.
  std::vector<Use> usesOn(uint32_t line) const;
  /// The lines that use a value which this one defines.
  std::set<uint32_t> usersOf(uint32_t line) const;
  struct Definition {
    std::string_view name;
    bool isUsed = false;
  };
  /// The values that the line defines, in order.
  std::vector<Definition> definitionsOn(uint32_t line) const;
  /// The first of them; may be empty.
  std::string nameOn(uint32_t line) const;
  /// Whether it holds an operation, and no label, function header or closing bracket.
  bool isOperation(uint32_t line) const;
  /// As a loop does, in MLIR.
  bool opensRegion(uint32_t line) const;
  /// The numbers that the line defines as a constant. A splat has one.
  std::vector<std::string> constantsOn(uint32_t line) const;
  /// The only one; else empty.
  std::string constantOn(uint32_t line) const;

  /// The types that the text of its operation ends with, among which is mostly its result's.
  std::vector<std::string_view> lastTypesOn(uint32_t line) const;

  /// With nothing of any run.
  Execution operationOn(uint32_t line) const;

private:
  struct Value {
    /// The token that defines it; null where the text shows none.
    const Token *definition = nullptr;
    std::set<uint32_t> users;
  };

  uint32_t lineOf(const Token &token) const;
  const Value &valueOf(const Token &name) const;

  const StageWording wording_;
  Outline outline_;
  std::vector<std::string_view> texts_;
  /// For each mention of the values that were asked about. Finding one costs a pass over its
  /// function.
  mutable std::map<const Token *, std::shared_ptr<const Value>> values_;
};

} // namespace irscope
