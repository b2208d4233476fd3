#include "core/query/module/mlir/MlirText.h"

#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Text.h"
#include "core/trace/UnitText.h"

#include <algorithm>

namespace irscope {
namespace {

Result<std::string> withinMargins(const PieceStore &pieces, const std::string &text,
                                  const PrologueEpilogue &margins) {
  const std::string epilogue = TRY(pieces.read(margins.epilogue));
  const std::string_view trailer = trim(epilogue);
  return fmt::format("{}{}{}{}", TRY(pieces.read(margins.prologue)), text, trailer,
                     trailer.empty() ? "" : "\n");
}

tl::unexpected<Error> damagedAt(const Trace &trace, const Snapshot &snapshot) {
  return fail(ErrorKind::BadInput, "{}: the trace is damaged at dump {}; ingest its log again",
              trace.sourceName(), snapshot.dump);
}

/// What programAt() has at the snapshot's path, from only the dumps that bear on that.
Result<PrintedUnit> unitAt(const Trace &trace, const Snapshot &snapshot) {
  const UnitPath &path = snapshot.path;
  PrologueEpilogue margins;
  // The unit is the root of this.
  ProgramState own;
  for (const DumpRecord &dump : TRY(trace.dumpsInForce(snapshot.dump, path))) {
    const size_t depth = std::max<size_t>(dump.path.size(), 1);
    if (dump.path.empty())
      margins = dump.margins;
    UnitPath within{0};
    if (depth > path.size()) {
      within.insert(within.end(), dump.path.begin() + path.size(), dump.path.end());
      if (!own.hasRoot() || !own.splice({{}, dump.unit, within}))
        return damagedAt(trace, snapshot);
    } else if (!dump.path.empty() || path.front() == 0) {
      ProgramState outer;
      outer.splice({{}, dump.unit});
      within.insert(within.end(), path.begin() + depth, path.end());
      own = {};
      own.splice({{}, outer.at(within)});
    }
  }
  if (!own.hasRoot())
    return damagedAt(trace, snapshot);
  return PrintedUnit{snapshot.units.empty() ? own.at({}) : snapshot.units.back(), margins};
}

} // namespace

Result<ProgramState> programAt(const Trace &trace, const Snapshot &snapshot) {
  ProgramState state;
  bool fits = std::ranges::all_of(TRY(trace.dumpsInForce(snapshot.dump)),
                                  [&](const DumpRecord &dump) { return state.splice(dump); });
  for (const UnitPtr &unit : snapshot.units)
    fits = fits && state.splice({state.margins(), unit, snapshot.path});
  if (!fits || (!snapshot.path.empty() && !state.at(snapshot.path)))
    return damagedAt(trace, snapshot);
  return state;
}

Result<std::string> mlirText(const Trace &trace, const Snapshot &snapshot, Extent extent) {
  if (extent == Extent::Whole || snapshot.path.empty())
    return renderProgram(trace.pieces(), TRY(programAt(trace, snapshot)));
  const PrintedUnit printed = TRY(unitAt(trace, snapshot));
  return renderWithAliases(trace.pieces(), *printed.unit, printed.margins);
}

Result<std::string> renderWithAliases(const PieceStore &pieces, const Unit &unit,
                                      const PrologueEpilogue &margins) {
  std::string text = TRY(renderUnit(pieces, unit));
  if (!unit.has(Unit::UsesAliases))
    return text;
  return TRY(MarginDefinitions::read(pieces, margins))->get().aliasesNeededBy(text) + text;
}

Result<std::string> renderInModule(const PieceStore &pieces, const std::vector<UnitPtr> &units,
                                   const PrologueEpilogue &margins) {
  // The verifier insists on this attribute wherever a kernel is launched by name.
  const bool holdsKernels = std::ranges::any_of(units, [](const UnitPtr &unit) {
    return unit->operation == "gpu.module" || unit->operation == "gpu.binary";
  });
  std::string text = holdsKernels ? "module attributes {gpu.container_module} {\n" : "module {\n";
  for (int unplaced = 0; const UnitPtr &unit : units)
    text += unit->operation == "gpu.func"
                ? fmt::format("  gpu.module @not_dumped_{} {{\n{}  }}\n", unplaced++,
                              TRY(renderUnit(pieces, *unit, 2)))
                : TRY(renderUnit(pieces, *unit, 1));
  return withinMargins(pieces, text + "}\n", margins);
}

std::set<std::string> symbolsNamedIn(std::string_view text) {
  std::set<std::string> symbols;
  const std::vector<Token> tokens = lexMlir(text);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const bool nested = i >= 2 && tokens[i - 1].is(":") && tokens[i - 2].is(":");
    if (tokens[i].kind == TokenKind::Symbol && !nested)
      symbols.insert(unquote(tokens[i].text));
  }
  return symbols;
}

Result<std::string> renderProgram(const PieceStore &pieces, const ProgramState &state) {
  const std::vector<UnitPtr> loose = state.looseUnits();
  if (!state.hasRoot())
    return loose.size() == 1 && loose[0]->isModule() ? renderUnit(pieces, *loose[0])
                                                     : renderInModule(pieces, loose, {});
  Unit root = *state.at({});
  // A symbol that a wrapper has made since the root's dump belongs somewhere in it.
  if (root.has(Unit::Container))
    std::ranges::copy_if(loose, std::back_inserter(root.children),
                         [](const UnitPtr &unit) { return !unit->symbol.empty(); });
  return withinMargins(pieces, TRY(renderUnit(pieces, root)), state.margins());
}

} // namespace irscope
