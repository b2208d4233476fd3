#pragma once

#include "core/trace/Records.h"

#include <set>
#include <unordered_map>

namespace irscope {

/// The program as the dumps so far show it. Once the root has been dumped it is tree 0. Any other
/// tree is a loose unit: one whose parent no dump has shown yet.
class ProgramState {
public:
  /// Puts the dump's unit at its path; the path after the last tree starts a new one. A container
  /// takes in the loose units that it shows. Gives false, and changes nothing, on any other path.
  bool splice(const DumpRecord &dump);

  /// Null where there is none. The empty path gives the root.
  UnitPtr at(const UnitPath &path) const;

  /// A tree that has been taken in leaves a null, so that paths stay valid.
  const std::vector<UnitPtr> &trees() const { return trees_; }
  bool hasRoot() const { return hasRoot_; }
  /// Of the root's dump: they define the aliases that any unit uses.
  const PrologueEpilogue &margins() const { return margins_; }

  std::vector<UnitPtr> looseUnits() const;
  /// The trees of the loose units that splicing this nested dump would take in, rising.
  std::vector<uint32_t> takenInBy(const DumpRecord &dump) const;

private:
  void setLoose(uint32_t tree, const UnitPtr &unit);

  std::vector<UnitPtr> trees_;
  /// The loose units' trees, by Unit::familyKey().
  std::unordered_map<std::string, std::set<uint32_t>> looseTrees_;
  bool hasRoot_ = false;
  PrologueEpilogue margins_;
};

} // namespace irscope
