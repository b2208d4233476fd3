#pragma once

#include "core/query/history/PartText.h"

#include <set>
#include <unordered_map>

namespace irscope {

/// A dump, with the stage whose header it stands under.
struct Sight {
  const Stage *stage = nullptr;
  StageDumps stageDumps;
  int dump = 0;
};

/// Follows the parts of one compilation from dump to dump, and adds to their versions.
class PartFollower {
public:
  /// Both must outlive the follower, and so must the stages that it is shown.
  PartFollower(const PieceStore &pieces, std::vector<Part> &parts) : text_(pieces), parts_(parts) {}

  /// Takes the next dump, and gives the parts that its stage ran on.
  Result<std::vector<PartId>> take(const Sight &sight, const DumpRecord &dump);

private:
  struct Node {
    PartId part = noPart;
    UnitPtr unit;
    Margins margins;
    /// Something within has been dumped since `unit` was.
    bool overtaken = false;
    std::vector<Node> children;
  };

  Result<std::vector<PartId>> takeNested(const DumpRecord &dump);
  Result<std::vector<PartId>> takeLlvm(const UnitPtr &unit);
  Result<std::vector<PartId>> takeRoot(const DumpRecord &dump);
  Result<void> update(Node &node, const UnitPtr &unit, PartId parent, bool parentWasSeen);
  void matchChildren(Node &node, const Unit &unit);
  void listIfLoose(const Node &node);
  Node takeLoose(const std::string &key, PartId holder);
  bool holds(PartId outer, PartId inner) const;
  void remove(const Node &node);
  void record(PartId part, const UnitPtr &unit, bool firstSight);
  const Sight *authorOf(PartId part) const;
  Node &llvmFunction(const std::string &symbol);
  PartId findSubject() const;
  static bool isNamed(const Node &node, const Stage &stage);

  PartText text_;
  std::vector<Part> &parts_;
  Node root_;
  /// Of the root's last dump.
  Margins margins_;
  /// Units whose parent no dump has shown. MLIR's stand at their number in a UnitPath.
  std::vector<Node> loose_;
  /// Places in that, by the parts' keys.
  std::unordered_map<std::string, std::set<size_t>> loosePlaces_;
  /// For LLVM: places in `root_.children`, or past those, in `loose_`.
  std::unordered_map<std::string, size_t> functions_;
  std::unordered_map<std::string, Node> machineFunctions_;
  /// The last run to begin on each part, where Before dumps show that.
  std::unordered_map<PartId, Sight> begun_;
  Sight sight_;
  /// Of the last dump of the whole program.
  PartId lastSubject_ = noPart;
  bool lastWasWrapper_ = false;
};

} // namespace irscope
