#pragma once

#include "core/ir/Atom.h"
#include "core/ir/Token.h"

#include <span>
#include <vector>

namespace irscope {

/// The atoms of LLVM IR. A name that the text does not define, such as a type's, or a value's from
/// outside a dumped loop, is a Plain atom.
std::vector<Atom> llvmAtoms(std::span<const Token> tokens);

/// Hashes of the aspects of a text of LLVM IR, which together cover all but its comments.
struct LlvmForm {
  /// The same however the text was printed: it knows `#3` and `!3` only by where else they stand.
  uint64_t code = 0;
  /// The names of values and blocks.
  uint64_t names = 0;
  /// Which instructions have a `!dbg`, and which share one.
  uint64_t locations = 0;
  /// The numbers in `#3` and `!3`, locations aside. They depend on what else is printed.
  uint64_t numbers = 0;
  uint64_t locationNumbers = 0;

  static LlvmForm of(std::string_view text);
  bool operator==(const LlvmForm &) const = default;
};

/// A hash that forgets the numbers in `#3` and `!3`.
uint64_t spellingOf(std::string_view text);
/// One that forgets the names of all values and blocks too.
uint64_t shapeOf(std::string_view text);

} // namespace irscope
