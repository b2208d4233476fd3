#pragma once

#include "core/query/history/TrackedText.h"

#include <set>
#include <unordered_map>

namespace irscope {

/// A dump, with the stage whose header it stands under.
struct DumpRef {
  const Stage *stage = nullptr;
  StageDumps stageDumps;
  int dump = 0;
};

/// Follows the symbols of one compilation from dump to dump, and adds to their versions.
class SymbolTracker {
public:
  /// Both must outlive the follower, and so must the stages that it is shown.
  SymbolTracker(const PieceStore &pieces, std::vector<TrackedSymbol> &symbols)
      : text_(pieces), symbols_(symbols) {}

  /// Takes the next dump, and gives the symbols that its stage ran on.
  Result<std::vector<SymbolId>> take(const DumpRef &seen, const DumpRecord &dump);

private:
  struct Node {
    SymbolId tracked = noSymbol;
    UnitPtr unit;
    PrologueEpilogue margins;
    /// Something within has been dumped since `unit` was.
    bool overtaken = false;
    std::vector<Node> children;
  };

  Result<std::vector<SymbolId>> takeNested(const DumpRecord &dump);
  Result<std::vector<SymbolId>> takeLlvm(const UnitPtr &unit);
  Result<std::vector<SymbolId>> takeRoot(const DumpRecord &dump);
  Result<void> update(Node &node, const UnitPtr &unit, SymbolId parent, bool parentWasSeen);
  void matchChildren(Node &node, const Unit &unit);
  void listIfLoose(const Node &node);
  Node takeLoose(const std::string &key, SymbolId holder);
  bool holds(SymbolId outer, SymbolId inner) const;
  void remove(const Node &node);
  void record(SymbolId tracked, const UnitPtr &unit, bool firstSight);
  const DumpRef *authorOf(SymbolId tracked) const;
  Node &llvmFunction(const std::string &symbol);
  SymbolId findSubject() const;
  static bool isNamed(const Node &node, const Stage &stage);

  TrackedText text_;
  std::vector<TrackedSymbol> &symbols_;
  Node root_;
  /// Of the root's last dump.
  PrologueEpilogue margins_;
  /// Units whose parent no dump has shown. MLIR's stand at their number in a UnitPath.
  std::vector<Node> loose_;
  /// Places in that, by the symbols' keys.
  std::unordered_map<std::string, std::set<size_t>> loosePlaces_;
  /// For LLVM: places in `root_.children`, or past those, in `loose_`.
  std::unordered_map<std::string, size_t> functions_;
  std::unordered_map<std::string, Node> machineFunctions_;
  /// The last run to begin on each symbol, where Before dumps show that.
  std::unordered_map<SymbolId, DumpRef> begun_;
  DumpRef seen_;
  /// Of the last dump of the whole program.
  SymbolId lastSubject_ = noSymbol;
  bool lastWasWrapper_ = false;
};

} // namespace irscope
