#pragma once

#include "replay/debug/StageCode.h"

namespace irscope {

/// The results that nothing uses in some lines of a stage. Their types are read from the text.
class UnusedValues {
public:
  /// `code` must outlive it.
  UnusedValues(const StageCode &code, uint32_t firstLine, uint32_t endLine);

  size_t count() const { return count_; }
  /// Whether the line could take one of them, in place of an operand that would still have a use.
  bool couldServe(uint32_t line) const;

private:
  bool hasSpareOperand(uint32_t line, std::string_view type) const;

  const StageCode &code_;
  /// By type.
  std::map<std::string_view, uint32_t> firstLines_;
  size_t count_ = 0;
};

} // namespace irscope
