#include "core/producers/IreeExports.h"

#include "core/trace/UnitText.h"

#include <set>

namespace irscope {
namespace {

constexpr std::string_view executableName = "hal.executable";
constexpr std::string_view gridCode = "hal.return";
constexpr std::string_view exportName = "hal.executable.export";
/// What an export shows until a pass has worked out the grid.
constexpr std::string_view openGrid = ".workgroup_count_from_";

std::vector<UnitPtr> unitsNamed(const UnitPtr &root, std::string_view operation) {
  std::vector<UnitPtr> found;
  if (root)
    forEachUnit(root, {}, [&](const UnitPtr &unit, const UnitPath &) {
      if (unit->operation == operation)
        found.push_back(unit);
    });
  return found;
}

Result<bool> shows(const Trace &trace, const Unit &unit, std::string_view text) {
  return TRY(trace.pieces().read(unit)).find(text) != std::string::npos;
}

/// Whether the function asks for its place in a grid that nothing in the executable states.
Result<bool> lacksGrid(const Trace &trace, const UnitPtr &executable, const Unit &exported) {
  if (!TRY(shows(trace, exported, openGrid)) ||
      !unitsNamed(executable, "iree_codegen.dispatch_config").empty())
    return false;
  for (const UnitPtr &function : unitsNamed(executable, "func.func")) {
    if (function->symbol == exported.symbol)
      return TRY(shows(trace, *function, "hal.interface.workgroup.")) &&
             !TRY(shows(trace, *function, "iree_codegen.workgroup_count_hint"));
  }
  return false;
}

/// Appends exports to a module, each from the first dump offered that has it.
class ExportCompleter {
public:
  ExportCompleter(const Trace &trace, std::string &module) : trace_(trace), module_(module) {}

  std::set<std::string> wantedGrids;
  std::set<std::string> wantedExecutables;

  bool isDone() const { return wantedGrids.empty() && wantedExecutables.empty(); }

  Result<void> offer(const UnitPtr &dumped) {
    for (const UnitPtr &executable : unitsNamed(dumped, executableName)) {
      Unit shell = *executable;
      shell.children = unitsNamed(executable, exportName);
      if (shell.children.empty() || wantedExecutables.erase(shell.symbol) == 0)
        continue;
      module_ += TRY(renderUnit(trace_.pieces(), shell));
      for (const UnitPtr &exported : shell.children)
        wantedGrids.insert(exported->symbol);
    }
    for (const UnitPtr &exported : unitsNamed(dumped, exportName)) {
      if (wantedGrids.contains(exported->symbol) && TRY(statesGrid(*exported))) {
        module_ += TRY(renderUnit(trace_.pieces(), *exported));
        wantedGrids.erase(exported->symbol);
      }
    }
    return {};
  }

private:
  Result<bool> statesGrid(const Unit &exported) const {
    // The name of a map means something else in each dump.
    return TRY(shows(trace_, exported, gridCode)) && !TRY(shows(trace_, exported, openGrid)) &&
           !TRY(shows(trace_, exported, "#map"));
  }

  const Trace &trace_;
  std::string &module_;
};

} // namespace

Result<void> appendIreeExports(const Trace &trace, const ProgramState &state, int dump,
                               std::string &module, Caveats &caveats) {
  ExportCompleter earlier(trace, module);
  ExportCompleter later(trace, module);
  for (const UnitPtr &tree : state.trees()) {
    for (const UnitPtr &executable : unitsNamed(tree, executableName)) {
      const std::vector<UnitPtr> exports = unitsNamed(executable, exportName);
      if (exports.empty())
        earlier.wantedExecutables.insert(executable->symbol);
      for (const UnitPtr &exported : exports) {
        if (!TRY(shows(trace, *exported, gridCode)))
          earlier.wantedGrids.insert(exported->symbol);
        else if (TRY(lacksGrid(trace, executable, *exported)))
          later.wantedGrids.insert(exported->symbol);
      }
    }
  }
  for (int number = dump - 1; number > 0 && !earlier.isDone(); --number) {
    const DumpRecord record = TRY(trace.dump(number));
    if (record.compilation == TRY(trace.dump(dump)).compilation)
      TRY(earlier.offer(record.unit));
  }
  if (later.isDone())
    return {};
  const size_t length = module.size();
  for (const DumpRecord &record : TRY(trace.dumpsAfter(dump)))
    TRY(later.offer(record.unit));
  if (module.size() != length)
    caveats.push_back(
        {CaveatKind::BorrowedCode,
         "no dump has shown the grid by this stage, so it comes from a later dump of the export "
         "(--mlir-print-ir-module-scope would show it)"});
  return {};
}

} // namespace irscope
