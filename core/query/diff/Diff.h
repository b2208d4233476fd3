#pragma once

#include "core/ir/Language.h"
#include "core/support/Result.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

enum class DiffMode {
  Structural, ///< Forgets how the IR was printed: SSA names, block names, aliases, metadata
              ///< numbers, slot indexes, indentation.
  Locations,  ///< The same, but between stages a line whose source location differs has changed.
  Text,       ///< Compares lines as they are.
};

/// Bytes within a line.
struct ByteRange {
  size_t begin = 0;
  size_t end = 0;
  bool operator==(const ByteRange &) const = default;
};

struct DiffLine {
  /// From 1 within its side's text; 0 where this side has no line in the row.
  int number = 0;
  /// Without the line end. In a Modified row, an alias whose name stayed while its value changed is
  /// written out.
  std::string text;
  /// The changed tokens of a Modified row, in order.
  std::vector<ByteRange> marks;
  /// It defines an alias that a change on its side names, so it is worth showing though unchanged.
  bool explainsChange = false;
  /// Where locations are folded: whether it only defines some, and else its own, `kernel.py:12:8`.
  bool isLocationTable = false;
  std::string source;
};

enum class RowKind : uint8_t {
  /// No change. The two texts may still differ in names, and an alias definition may stand on one
  /// side only.
  Same,
  Removed,
  Added,
  Modified,
};

struct DiffRow {
  RowKind kind = RowKind::Same;
  DiffLine before;
  DiffLine after;
  /// Only set in the mode Locations.
  bool sourceDiffers = false;

  bool isLocationTable() const {
    return (before.number == 0 || before.isLocationTable) &&
           (after.number == 0 || after.isLocationTable);
  }
};

/// Every line of both texts, in order and aligned.
struct Diff {
  std::vector<DiffRow> rows;
  /// A Modified row counts in both.
  int linesRemoved = 0;
  int linesAdded = 0;
  /// The search hit its work limit somewhere, so the diff is right but may be longer than needed.
  bool coarse = false;
  /// The pass changed the IR, but only in locations or names, which this diff leaves out.
  bool foldsEveryChange = false;
  /// That of the language, to show a line's source in.
  std::string_view commentStart = "//";

  /// Sets the two counts by the rows.
  void countChanges();
};

/// Compares two texts; in MLIR, each has its own alias definitions. Fails only past a stated limit.
Result<Diff> diffTexts(std::string_view before, std::string_view after, DiffMode mode,
                       Language language = Language::Mlir);

} // namespace irscope
