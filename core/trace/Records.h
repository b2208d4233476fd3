#pragma once

#include "core/trace/Stage.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace irscope {

/// Names a distinct run of the log's bytes. 0 is the empty one.
using PieceId = uint32_t;

struct Unit;
using UnitPtr = std::shared_ptr<const Unit>;

/// An operation, function or loop that a dump can show. A container, such as a module, is its head,
/// its children and its tail; any other unit is all head. Joined, they are the dump's bytes.
struct Unit {
  /// Stored in traces. The last three also hold where they hold for a child.
  enum Flag : uint32_t {
    Container = 1,
    Generic = 2,
    /// SSA values cross between its children, so they cannot be compared one by one.
    SharesValues = 4,
    UsesAliases = 8,
    ElidesConstants = 16,
    SkipsRegions = 32,
  };

  /// Equal for equal text. 0 for a unit that was put together from several dumps.
  uint32_t id = 0;
  /// Without a leading `builtin.`.
  std::string operation;
  std::string symbol;
  uint32_t flags = 0;
  PieceId head = 0;
  std::vector<UnitPtr> children;
  PieceId tail = 0;

  bool has(Flag flag) const { return (flags & flag) != 0; }
  bool isModule() const { return operation == "module"; }
  /// What stays the same from one dump of a unit to the next.
  std::string key() const { return operation + '@' + symbol; }
  /// What stays the same even when a `gpu.func` is lowered to an `llvm.func`.
  std::string familyKey() const { return key().substr(operation.rfind('.') + 1); }
};

/// Where a unit stands in the program: the number of its tree, then of a child at each level.
/// Empty for the whole program.
using UnitPath = std::vector<uint32_t>;

/// Visits `unit`, which stands at `path`, and then everything in it.
void forEachUnit(const UnitPtr &unit, UnitPath path,
                 const std::function<void(const UnitPtr &, const UnitPath &)> &visit);

/// Whether `inner` is `outer` or lies within it.
bool covers(const UnitPath &outer, const UnitPath &inner);

/// The text around a dump's operation: aliases, resources and blank lines.
struct PrologueEpilogue {
  PieceId prologue = 0;
  PieceId epilogue = 0;

  bool operator==(const PrologueEpilogue &) const = default;
};

/// The IR under one header. Dumps are numbered from 1.
struct DumpRecord {
  PrologueEpilogue margins;
  /// Null where the dump could not be read; the prologue then holds its text.
  UnitPtr unit;
  /// What it replaces in the program. LLVM's functions are known by their names, so there it only
  /// says whether the dump is of the whole module.
  UnitPath path;
  int compilation = 1;
};

/// The program at one moment, and the part of it that a stage concerns.
struct Snapshot {
  /// The program is what the dumps of its compilation show up to this one, with `units` put in.
  int dump = 0;
  /// The part; empty for the whole program. For MLIR, any of `units` replaces what stands there.
  UnitPath path;
  /// For LLVM, these are the part.
  std::vector<UnitPtr> units;
};

/// The dumps under a stage's own headers, or 0.
struct StageDumps {
  int before = 0;
  int after = 0;

  /// The one that gives the stage its place and its line.
  int own() const { return after != 0 ? after : before; }
};

struct StageRecord {
  Stage stage;
  /// None where the log does not show that side.
  std::optional<Snapshot> before;
  std::optional<Snapshot> after;
  /// The dumps under the stage's own headers, or 0.
  int beforeDump = 0;
  int afterDump = 0;

  /// The dump that gives the stage its place and its line.
  int ownDump() const { return afterDump != 0 ? afterDump : beforeDump; }
};

} // namespace irscope
