#pragma once

#include "core/query/equivalence/llvm/LlvmDifferences.h"
#include "core/trace/VerdictDraft.h"

#include <array>
#include <set>
#include <unordered_map>

namespace irscope {

inline constexpr std::string_view onlyNumbersDiffer =
    "only the numbers of attribute groups or metadata differ, so what they hold has changed; "
    "-print-module-scope would show how";

/// Compares LLVM units, lexing only those whose bytes differ.
///
/// The numbers in `#3` and `!3` depend on what else is printed, and a function's dump does not say
/// what they stand for. So they count only between `neighbours`: two dumps in a row of the same
/// scope, where nothing but the pass in between can have moved them.
class LlvmComparer {
public:
  /// `pieces` must outlive the comparer.
  explicit LlvmComparer(const PieceStore &pieces) : pieces_(pieces) {}

  LlvmDifferences &differences() { return differences_; }

  /// Two functions, machine functions or dumps of a loop.
  Result<VerdictDraft> compareCode(const Unit &before, const Unit &after, bool neighbours);
  /// Of two modules: their target, types and globals, and their attribute groups and metadata.
  /// `beforeIsSource` says that the first is a file that the compiler had yet to read.
  Result<bool> haveSameGlobals(const Unit &before, const Unit &after, bool beforeIsSource) const;
  Result<bool> haveSameDefinitions(const Unit &before, const Unit &after);
  /// Whether the second has the first one's triple and data layout, where that has them.
  Result<bool> keepsTarget(const Unit &before, const Unit &after) const;

  /// Whether every block of a loop's dump stands in `code`, under the same or under any names.
  Result<bool> holdsBlocks(const Unit &code, const Unit &loop);
  Result<bool> holdsRenamedBlocks(const Unit &code, const Unit &loop);

  Result<std::set<std::string>> symbolsIn(const Unit &function) const;

private:
  /// Their hashes, sorted.
  Result<const std::vector<uint64_t> *> blocksOf(const Unit &unit, bool withNames);

  const PieceStore &pieces_;
  LlvmDifferences differences_{pieces_};
  std::array<std::unordered_map<PieceId, std::vector<uint64_t>>, 2> blocks_;
};

} // namespace irscope
