#include "core/analysis/mlir/Borrowing.h"

#include "core/analysis/mlir/IreeExports.h"
#include "core/analysis/mlir/MlirText.h"
#include "core/ir/MlirLexer.h"

#include <algorithm>
#include <set>
#include <utility>

namespace irscope {
namespace {

/// A unit that a later dump shows, and how it could be tied to the known ones.
struct Part {
  UnitPtr unit;
  /// The symbols that it refers to and does not define.
  std::set<std::string> needs;
  /// The keys of the units within it.
  std::set<std::string> holds;
};

Result<Part> describePart(const PieceStore &pieces, const UnitPtr &unit) {
  Part part{unit};
  const std::string text = TRY(pieces.read(*unit));
  const std::vector<Token> tokens = lexMlir(text);
  for (size_t i = 0; i < tokens.size(); ++i) {
    // In `@module::@kernel` only the first name is looked up here.
    const bool nested = i >= 2 && tokens[i - 1].is(":") && tokens[i - 2].is(":");
    if (tokens[i].kind == TokenKind::Symbol && !nested)
      part.needs.insert(unquote(tokens[i].text));
  }
  forEachUnit(unit, {}, [&](const UnitPtr &inner, const UnitPath &path) {
    part.needs.erase(inner->symbol);
    if (!path.empty())
      part.holds.insert(inner->key());
  });
  return part;
}

/// `container` with each unit in it replaced by the next of `known` with its key, which is used up.
UnitPtr withKnownUnits(const Unit &container, std::vector<UnitPtr> &known) {
  const auto copy = std::make_shared<Unit>(container);
  for (UnitPtr &child : copy->children) {
    const auto same = std::ranges::find(known, child->key(), &Unit::key);
    if (same == known.end()) {
      child = withKnownUnits(*child, known);
    } else {
      child = *same;
      known.erase(same);
    }
  }
  return copy;
}

/// The symbols that the dumps after `dump` show, up to the root's, each from its first dump.
struct LaterParts {
  std::vector<Part> parts;
  /// The symbols at the top level of the root.
  std::set<std::string> topLevel;
  Margins margins;
};

Result<LaterParts> findLaterParts(const Trace &trace, int dump, std::set<std::string> seen) {
  LaterParts later;
  for (const DumpRecord &record : TRY(trace.dumpsAfter(dump))) {
    if (!record.unit)
      continue;
    const bool isRoot = record.path.empty() || record.unit->isModule();
    for (const UnitPtr &unit : isRoot ? record.unit->children : std::vector{record.unit}) {
      if (isRoot)
        later.topLevel.insert(unit->symbol);
      if (!unit->symbol.empty() && seen.insert(unit->symbol).second)
        later.parts.push_back(TRY(describePart(trace.pieces(), unit)));
    }
    if (isRoot) {
      later.margins = record.margins;
      break;
    }
  }
  return later;
}

} // namespace

Result<ReplayModule> completeModule(const Trace &trace, const ProgramState &state, int dump,
                                    const std::string &entry) {
  std::vector<UnitPtr> units = state.looseUnits();
  if (state.hasRoot() || std::ranges::any_of(units, &Unit::isModule)) {
    ReplayModule module{TRY(renderProgram(trace.pieces(), state))};
    TRY(appendIreeExports(trace, state, dump, module));
    return module;
  }

  std::set<std::string> defined;
  std::set<std::string> needed{entry};
  for (const UnitPtr &unit : units) {
    defined.insert(unit->symbol);
    needed.merge(TRY(describePart(trace.pieces(), unit)).needs);
  }
  LaterParts later = TRY(findLaterParts(trace, dump, defined));
  const auto isTied = [&](const Part &part) {
    const auto isInside = [&](const UnitPtr &unit) {
      return part.holds.contains(unit->key()) && !later.topLevel.contains(unit->symbol);
    };
    return needed.contains(part.unit->symbol) || std::ranges::any_of(units, isInside) ||
           std::ranges::any_of(part.needs,
                               [&](const auto &name) { return defined.contains(name); });
  };

  ReplayModule module;
  for (auto part = std::ranges::find_if(later.parts, isTied); part != later.parts.end();
       part = std::ranges::find_if(later.parts, isTied)) {
    std::vector<UnitPtr> inner;
    for (const UnitPtr &unit : std::exchange(units, {}))
      (later.topLevel.contains(unit->symbol) ? units : inner).push_back(unit);
    units.push_back(withKnownUnits(*part->unit, inner));
    units.insert(units.end(), inner.begin(), inner.end());

    module.borrowedSymbols.push_back(part->unit->symbol);
    defined.insert(part->unit->symbol);
    needed.merge(part->needs);
    later.parts.erase(part);
  }
  module.text = TRY(renderInModule(trace.pieces(), units,
                                   module.borrowedSymbols.empty() ? Margins() : later.margins));
  return module;
}

} // namespace irscope
