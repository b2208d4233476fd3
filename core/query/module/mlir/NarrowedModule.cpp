#include "core/query/module/mlir/NarrowedModule.h"

#include "core/query/module/mlir/MlirText.h"
#include "core/query/module/mlir/ModuleCompletion.h"
#include "core/support/Text.h"
#include "core/trace/UnitText.h"

namespace irscope {
namespace {

/// Drops the neighbours of a unit, at each level, that nothing which stays refers to. A pass edits
/// only its unit, but may look up symbols from there, and what is said of its own name, as in an
/// export.
class Narrowing {
public:
  explicit Narrowing(const PieceStore &pieces) : pieces_(pieces) {}

  /// `path` leads from `unit` to the one that the pass runs on.
  Result<UnitPtr> narrow(const UnitPtr &unit, std::span<const uint32_t> path) {
    if (path.empty()) {
      named_.insert(unit->symbol);
      TRY(noteSymbols(*unit));
      return unit;
    }
    auto copy = std::make_shared<Unit>(*unit);
    copy->id = 0;
    copy->children[path[0]] = TRY(narrow(unit->children[path[0]], path.subspan(1)));
    named_.merge(symbolsNamedIn(TRY(pieces_.read(unit->head)) + TRY(pieces_.read(unit->tail))));

    std::vector<bool> stays(copy->children.size());
    stays[path[0]] = true;
    for (bool grew = true; std::exchange(grew, false);) {
      for (size_t i = 0; i < stays.size(); ++i) {
        if (stays[i] || !(unit->has(Unit::SharesValues) || TRY(isNeeded(*copy->children[i]))))
          continue;
        stays[i] = grew = true;
        TRY(noteSymbols(*copy->children[i]));
      }
    }
    std::vector<UnitPtr> kept;
    for (size_t i = 0; i < stays.size(); ++i)
      if (stays[i])
        kept.push_back(copy->children[i]);
    copy->children = std::move(kept);
    return copy;
  }

private:
  Result<void> noteSymbols(const Unit &unit) {
    named_.merge(symbolsNamedIn(TRY(pieces_.read(unit))));
    return {};
  }

  Result<bool> isNeeded(const Unit &unit) const {
    if (!unit.symbol.empty())
      return named_.contains(unit.symbol);
    // A line without a name may be the terminator.
    return trim(TRY(pieces_.read(unit))).find('\n') == std::string_view::npos;
  }

  const PieceStore &pieces_;
  std::set<std::string> named_;
};

/// The module of a nested compile has aliases of its own.
Result<PrologueEpilogue> marginsOfTree(const Trace &trace, const Snapshot &snapshot) {
  PrologueEpilogue margins;
  for (const DumpRecord &dump : TRY(trace.dumpsInForce(snapshot.dump)))
    if (dump.path == UnitPath{snapshot.path.front()})
      margins = dump.margins;
  return margins;
}

} // namespace

Result<ReplayModule> narrowedModule(const Trace &trace, const Snapshot &snapshot) {
  const ProgramState state = TRY(programAt(trace, snapshot));
  UnitPath path = snapshot.path.empty() ? UnitPath{0} : snapshot.path;
  UnitPtr top = state.at({path.front()});
  const bool isInRoot = state.hasRoot() && path.front() == 0;
  const bool isInOwnModule = !isInRoot && top && top->isModule();
  if (!isInOwnModule && !state.hasRoot())
    return completeModule(trace, state, snapshot.dump, {});
  if (!isInOwnModule && !snapshot.path.empty()) {
    // A symbol that a wrapper has made since the root's dump belongs somewhere in it.
    const auto root = std::make_shared<Unit>(*state.at({}));
    for (const UnitPtr &unit : state.looseUnits()) {
      if (unit == top) {
        path.front() = root->children.size();
        path.insert(path.begin(), 0);
      }
      if (unit == top || !unit->symbol.empty())
        root->children.push_back(unit);
    }
    top = root;
  }

  const PieceStore &pieces = trace.pieces();
  const std::string text =
      TRY(renderUnit(pieces, *TRY(Narrowing(pieces).narrow(top, std::span(path).subspan(1)))));
  const auto margins = TRY(MarginDefinitions::read(
      pieces, isInOwnModule ? TRY(marginsOfTree(trace, snapshot)) : state.margins()));
  const std::string withAliases = margins->get().aliasesNeededBy(text) + text;
  const std::string resources = margins->get().resourcesNeededBy(withAliases);
  ReplayModule module{withAliases + resources};
  if (withAliases.find(resources.empty() ? "dense_resource<" : "<__elided__>") != std::string::npos)
    module.caveats.push_back(
        {CaveatKind::MadeUpConstants,
         "the log leaves out the data of constants, without which a pass may do otherwise"});
  return module;
}

} // namespace irscope
