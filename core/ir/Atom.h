#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

namespace irscope {

inline constexpr uint32_t noDefinition = UINT32_MAX;

enum class AtomKind : uint8_t {
  Plain,
  Definition, ///< An SSA name or a block name, where it is defined.
  Use,        ///< The same, where it is used.
  Distinct,   ///< The number in `distinct[3]`, or LLVM's `!3` or `#3`: it depends on what else is
              ///< printed.
  Location,   ///< A whole `loc(...)`, or LLVM's `, !dbg !3`.
};

/// One element of IR in a form that forgets how it was printed: aliases are expanded, and names
/// give way to what they refer to.
struct Atom {
  /// Leaves out names and the prefix.
  uint64_t hash = 0;
  /// As spelled, within the operation or within an alias's definition. An attribute's or type's
  /// name is joined to its bracket: `#hal.pipeline.layout<`.
  std::string_view text;
  /// The token of the operation that it comes from: the alias, for an expansion.
  uint32_t token = 0;
  /// The defining token of a Definition or Use; the number of a Distinct.
  uint32_t identity = noDefinition;
  /// A hash of what an LLVM `#3` or `!3` stands for, where that has been looked up; else 0.
  uint32_t meaning = 0;
  AtomKind kind = AtomKind::Plain;
  bool fromAlias = false;
  /// The first atom of an alias's value. Where an operation prints that value in place, it may
  /// leave out the prefix: `layout(#layout)` becomes `layout(<constants = 3>)`.
  bool opensAlias = false;
  bool spaceBefore = false;

  bool isName() const { return kind == AtomKind::Definition || kind == AtomKind::Use; }
};

/// Numbers identities by first appearance, so that equal programs give equal numbers.
class Numbering {
public:
  size_t of(const Atom &atom) {
    const uint64_t key = (uint64_t{atom.identity} << 1) | (atom.isName() ? 1 : 0);
    return numbers_.try_emplace(key, numbers_.size()).first->second;
  }

private:
  std::unordered_map<uint64_t, size_t> numbers_;
};

} // namespace irscope
