#pragma once

#include "core/ir/mlir/MlirCanonical.h"
#include "core/query/diff/Diff.h"

#include <memory>
#include <optional>

namespace irscope {

/// A line that takes part in the comparison.
struct CodeLine {
  /// From 0, among all lines of the text.
  size_t number = 0;
  std::span<const Atom> atoms;
  /// Equal for lines that differ only in names and locations.
  uint64_t shape = 0;
  /// The shape, and in turn those of the lines that define its operands.
  uint64_t origin = 0;
  /// The shapes of the lines that use what it defines.
  uint64_t users = 0;
  /// The shape of the line that opens its region.
  uint64_t parent = 0;
  /// The function or other symbol that it stands in.
  uint64_t scope = 0;
  /// The operation that it is part of, without its dialect where it defines a symbol; or `^` for a
  /// block's label.
  std::string_view operation;
};

/// One text, prepared for comparing. In a structural diff, alias definitions, comments and blank
/// lines are no code lines. In a text diff, and in Machine IR and PTX, every line is one, and its
/// shape is its bytes.
class CanonicalText {
public:
  /// `text` must outlive the side.
  static Result<std::unique_ptr<CanonicalText>> prepare(std::string_view text, DiffMode mode,
                                                        Language language);

  const std::vector<std::string_view> &lines() const { return lines_; }
  const std::vector<CodeLine> &code() const { return code_; }
  const Outline &outline() const { return outline_; }
  const Definitions &definitions() const { return *definitions_; }

  /// The number, from 0, of the line that holds `part` of the text.
  size_t lineOf(std::string_view part) const;

private:
  void prepareLines(Language language, bool dropsSlotIndexes);
  Result<void> prepareMlir(std::string_view text);
  void prepareLlvm(std::string_view text);
  void addPlainAtoms(TokenRange range);
  void groupByLine();
  void describeRegion(const std::vector<Operation> &operations, uint64_t parent, uint64_t scope);
  void traceValues();

  std::vector<std::string_view> lines_;
  Outline outline_;
  std::optional<Definitions> definitions_;
  std::vector<Atom> atoms_;
  std::vector<CodeLine> code_;
  /// For each token, its place in `code_`.
  std::vector<uint32_t> codeLineOf_;
};

} // namespace irscope
