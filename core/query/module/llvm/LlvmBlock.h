#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// A basic block of LLVM IR as text. All names have their `%`.
struct LlvmBlock {
  /// Empty for an entry block that has no name.
  std::string label;
  /// Each with its indentation, and with line ends only between its own lines.
  std::vector<std::string> instructions;
  /// What its `; preds =` comment lists.
  std::vector<std::string> statedPredecessors;
  /// How many numbered values it has, at its end, that no dump shows.
  size_t unseenValues = 0;

  /// `text` is one of those that splitBlocks() gives.
  static LlvmBlock read(std::string_view text);

  std::vector<std::string> successors() const;
  /// Its label and the results of its instructions.
  std::vector<std::string> definitions() const;
  std::string text() const;
};

using Renaming = std::map<std::string, std::string>;

/// Whether this is a name such as `%3`, which LLVM counts anew for each dump.
bool isNumberedValue(std::string_view name);

/// Empty for an instruction with none.
std::string resultOf(std::string_view instruction);
/// What follows the result and its `=`.
std::string_view operationOf(std::string_view instruction);

/// The names of values, blocks and types in `text`.
std::vector<std::string> localNamesIn(std::string_view text);
std::string withNames(std::string_view text,
                      const std::function<std::string(const std::string &)> &rename);

/// The operand that a `phi` takes when control comes from `label`; else empty.
std::string incomingValue(std::string_view instruction, std::string_view label);

} // namespace irscope
