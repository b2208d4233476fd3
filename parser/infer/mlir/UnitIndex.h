#pragma once

#include "core/trace/ProgramState.h"

namespace irscope {

/// A program as its dumps come in, with the paths of its units by their names. A nested dump costs
/// its own size and that of what it replaces.
class UnitIndex {
public:
  using Paths = std::set<UnitPath>;
  /// Told the key and path of each unit that comes, goes or changes, but not of those that go with
  /// the root.
  using Listener = std::function<void(const std::string &, const UnitPath &)>;

  /// `byFolder` enables inFolder().
  UnitIndex(Listener listener, bool byFolder)
      : listener_(std::move(listener)), byFolder_(byFolder) {}

  /// `folder` is the one that held the dump, if any.
  void splice(const DumpRecord &dump, const std::string &folder);
  const ProgramState &state() const { return state_; }

  /// The sets are good until the next splice().
  const Paths &withKey(const std::string &key) { return lookUp(key); }
  /// A symbol outlasts the lowering of `func.func` to `llvm.func`.
  const Paths &inFamilyOf(const Unit &unit);
  /// The trees that are unnamed modules with symbols in them.
  const Paths &modulesWithSymbols();
  /// `--mlir-print-ir-tree-dir` has a folder for each unit, named for its operation and symbol.
  std::optional<UnitPath> inFolder(const Unit &unit, const std::string &folder);

  static bool isModuleWithSymbols(const Unit &unit);

private:
  const Paths &lookUp(const std::string &name);
  std::string folderOf(const UnitPath &path) const;
  void setListed(const UnitPath &path, bool listed);

  Listener listener_;
  bool byFolder_;
  ProgramState state_;
  /// Built on demand, which module scope never makes.
  std::optional<std::unordered_map<std::string, Paths>> paths_;
  /// The folder that each loose unit came from, by its tree.
  std::unordered_map<uint32_t, std::string> looseFolders_;
};

} // namespace irscope
