#include "core/query/module/mlir/ModuleCompletion.h"

#include "core/producers/Producer.h"
#include "core/query/module/mlir/MlirText.h"
#include "core/trace/UnitText.h"

#include <algorithm>
#include <map>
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
  Part part{unit, symbolsNamedIn(TRY(pieces.read(*unit)))};
  forEachUnit(unit, {}, [&](const UnitPtr &inner, const UnitPath &path) {
    part.needs.erase(inner->symbol);
    if (!path.empty())
      part.holds.insert(inner->key());
  });
  return part;
}

/// The symbols that the dumps after `dump` show, up to the root's, each from its first dump.
struct LaterParts {
  std::vector<Part> parts;
  /// The symbols at the top level of the root.
  std::set<std::string> topLevel;
  PrologueEpilogue margins;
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

/// Adds later parts to the known units for as long as any is tied to them, the earliest first.
class Completion {
public:
  /// `later` must outlive it.
  explicit Completion(const LaterParts &later) : later_(later), taken_(later.parts.size()) {
    for (size_t number = 0; const Part &part : later.parts) {
      definers_[part.unit->symbol].push_back(number);
      for (const std::string &symbol : part.needs)
        users_[symbol].push_back(number);
      for (const std::string &key : part.holds)
        holders_[key].push_back(number);
      ++number;
    }
  }

  void need(const std::string &symbol) { tie(definers_, symbol); }

  /// Units that may belong within another come last, by their `rank`.
  void add(const UnitPtr &unit, const std::set<std::string> &needs, ptrdiff_t rank) {
    tie(users_, unit->symbol);
    for (const std::string &symbol : needs)
      need(symbol);
    if (later_.topLevel.contains(unit->symbol)) {
      topLevel_.push_back(unit);
      return;
    }
    inner_.emplace(rank, unit);
    std::set<ptrdiff_t> &sameNamed = innerByKey_[unit->key()];
    if (sameNamed.empty())
      mayHold_.insert(holders_[unit->key()].begin(), holders_[unit->key()].end());
    sameNamed.insert(rank);
  }

  /// Gives the borrowed symbols.
  std::vector<std::string> borrow() {
    std::vector<std::string> symbols;
    while (const Part *part = takeNext()) {
      symbols.push_back(part->unit->symbol);
      add(withKnownUnits(*part->unit), part->needs, -std::ssize(symbols));
    }
    return symbols;
  }

  std::vector<UnitPtr> units() const {
    std::vector<UnitPtr> all = topLevel_;
    for (const auto &[rank, unit] : inner_)
      all.push_back(unit);
    return all;
  }

private:
  using PartsByName = std::map<std::string, std::vector<size_t>>;

  void tie(PartsByName &parts, const std::string &name) {
    if (const auto found = parts.extract(name))
      tied_.insert(found.mapped().begin(), found.mapped().end());
  }

  const Part *takeNext() {
    const auto isKnown = [&](const std::string &key) { return !innerByKey_[key].empty(); };
    while (!tied_.empty() || !mayHold_.empty()) {
      const bool isTied =
          mayHold_.empty() || (!tied_.empty() && *tied_.begin() <= *mayHold_.begin());
      std::set<size_t> &queue = isTied ? tied_ : mayHold_;
      const size_t number = queue.extract(queue.begin()).value();
      if (!taken_[number] && (isTied || std::ranges::any_of(later_.parts[number].holds, isKnown))) {
        taken_[number] = true;
        return &later_.parts[number];
      }
    }
    return nullptr;
  }

  /// `container` with each unit in it replaced by the next known one with its key, which is used
  /// up.
  UnitPtr withKnownUnits(const Unit &container) {
    const auto copy = std::make_shared<Unit>(container);
    for (UnitPtr &child : copy->children) {
      std::set<ptrdiff_t> &known = innerByKey_[child->key()];
      child = known.empty() ? withKnownUnits(*child)
                            : inner_.extract(known.extract(known.begin()).value()).mapped();
    }
    return copy;
  }

  const LaterParts &later_;
  PartsByName definers_;
  PartsByName users_;
  PartsByName holders_;
  /// Parts that a symbol ties to a unit, and those that hold one unless another has taken it.
  std::set<size_t> tied_;
  std::set<size_t> mayHold_;
  std::vector<bool> taken_;
  std::vector<UnitPtr> topLevel_;
  std::map<ptrdiff_t, UnitPtr> inner_;
  std::map<std::string, std::set<ptrdiff_t>> innerByKey_;
};

} // namespace

Result<ReplayModule> completeModule(const Trace &trace, const ProgramState &state, int dump,
                                    const std::string &entry) {
  std::vector<UnitPtr> units = state.looseUnits();
  if (state.hasRoot() || std::ranges::any_of(units, &Unit::isModule)) {
    ReplayModule module{TRY(renderProgram(trace.pieces(), state))};
    for (const Producer &producer : producers())
      if (producer.completeModule != nullptr)
        TRY(producer.completeModule(trace, state, dump, module.text, module.caveats));
    return module;
  }

  std::set<std::string> defined;
  for (const UnitPtr &unit : units)
    defined.insert(unit->symbol);
  const LaterParts later = TRY(findLaterParts(trace, dump, std::move(defined)));
  Completion completion(later);
  completion.need(entry);
  for (ptrdiff_t rank = 0; const UnitPtr &unit : units)
    completion.add(unit, TRY(describePart(trace.pieces(), unit)).needs, rank++);

  ReplayModule module{.borrowedSymbols = completion.borrow()};
  if (!module.borrowedSymbols.empty())
    units = completion.units();
  module.text = TRY(renderInModule(
      trace.pieces(), units, module.borrowedSymbols.empty() ? PrologueEpilogue() : later.margins));
  // Only the root's dump has the data of resources, which keep their names and contents.
  if (module.borrowedSymbols.empty() && module.text.find("dense_resource<") != std::string::npos)
    module.text += TRY(MarginDefinitions::read(trace.pieces(), later.margins))
                       ->get()
                       .resourcesNeededBy(module.text);
  return module;
}

} // namespace irscope
