#include "core/query/history/SymbolTracker.h"

#include "core/ir/IrLanguage.h"
#include "core/trace/LlvmUnits.h"

#include <algorithm>
#include <map>
#include <utility>

namespace irscope {
namespace {

/// An LLVM function is the same symbol once it has lost its body.
std::string keyOf(const Unit &unit) {
  return unit.operation == llvm_unit::declaration ? "function@" + unit.symbol : unit.familyKey();
}

Cause causeOf(Verdict verdict) {
  return verdict == Verdict::Changed ? Cause::Pass
         : verdict == Verdict::NoOp  ? Cause::Spelling
                                     : Cause::Doubt;
}

} // namespace

Result<std::vector<SymbolId>> SymbolTracker::take(const DumpRef &seen, const DumpRecord &dump) {
  seen_ = seen;
  const bool nests = irLanguage(seen.stage->language).nestsOperations();
  std::vector<SymbolId> subjects = TRY(dump.unit && dump.path.empty() ? takeRoot(dump)
                                       : nests                        ? takeNested(dump)
                                                                      : takeLlvm(dump.unit));
  if (seen.dump == seen.stageDumps.before)
    for (const SymbolId tracked : subjects)
      begun_[tracked] = seen;
  return subjects;
}

Result<std::vector<SymbolId>> SymbolTracker::takeRoot(const DumpRecord &dump) {
  // In a folder of phases, nothing outlasts a translation.
  const Language language = seen_.stage->language;
  if (root_.unit && language == irLanguage(language).moduleLanguage &&
      symbols_[root_.tracked].language != language)
    remove(std::exchange(root_, {}));
  const UnitPtr previous = root_.unit;
  margins_ = dump.margins;
  TRY(update(root_, dump.unit, noSymbol, false));
  symbols_[root_.tracked].isRoot = true;
  for (const Node &node : std::exchange(loose_, {}))
    remove(node);
  loosePlaces_ = decltype(loosePlaces_)();
  if (!irLanguage(seen_.stage->language).nestsOperations() &&
      (previous != dump.unit || functions_.size() != root_.children.size())) {
    functions_.clear();
    for (const Node &function : root_.children)
      functions_.emplace(function.unit->symbol, functions_.size());
  }
  // At module scope, only the header says what the pass ran on.
  const SymbolId named = findSubject();
  lastSubject_ = named == noSymbol ? root_.tracked : named;
  lastWasWrapper_ = seen_.stage->wrapper && seen_.dump == seen_.stageDumps.after;
  return std::vector{lastSubject_};
}

/// Several may have the header's name, as each dispatch's variant does. Module scope has no
/// threads, so it is the one that changed, or else the one that the last pass was in, or else the
/// next.
SymbolId SymbolTracker::findSubject() const {
  const Stage &stage = *seen_.stage;
  SymbolId best = noSymbol;
  int bestRank = -1;
  bool isPastLast = false;
  // Gives whether anything in the node has changed.
  const std::function<bool(const Node &)> visit = [&](const Node &node) {
    const bool follows = isPastLast;
    bool changed = symbols_[node.tracked].versions.back().dump == seen_.dump;
    // A wrapper's dump comes after those of all that it holds.
    isPastLast |= node.tracked == lastSubject_ && !lastWasWrapper_;
    for (const Node &child : node.children)
      changed |= visit(child);
    isPastLast |= node.tracked == lastSubject_;
    const int rank = changed ? 3 : isPastLast != follows ? 2 : follows ? 1 : 0;
    if (rank > bestRank && isNamed(node, stage)) {
      best = node.tracked;
      bestRank = rank;
    }
    return changed;
  };
  if (isNamed(root_, stage))
    return root_.tracked;
  visit(root_);
  return best;
}

bool SymbolTracker::isNamed(const Node &node, const Stage &stage) {
  return node.unit->symbol == stage.symbol && (!irLanguage(stage.language).nestsOperations() ||
                                               stage.operation.ends_with(node.unit->operation));
}

Result<std::vector<SymbolId>> SymbolTracker::takeNested(const DumpRecord &dump) {
  if (!dump.unit)
    return {};
  const uint32_t tree = dump.path.front();
  if (tree > loose_.size() + 1)
    return {};
  loose_.resize(std::max<size_t>(loose_.size(), tree + 1));
  Node *node = tree == 0 && root_.unit ? &root_ : &loose_[tree];
  for (const uint32_t child : std::span(dump.path).subspan(1)) {
    if (child >= node->children.size())
      return {};
    node->overtaken = true;
    node = &node->children[child];
  }
  TRY(update(*node, dump.unit, noSymbol, false));
  listIfLoose(*node);
  return std::vector{node->tracked};
}

Result<std::vector<SymbolId>> SymbolTracker::takeLlvm(const UnitPtr &unit) {
  if (unit && unit->operation == llvm_unit::machineFunction) {
    Node &node = machineFunctions_[unit->symbol];
    TRY(update(node, unit, noSymbol, functions_.contains(unit->symbol)));
    return std::vector{node.tracked};
  }
  std::vector<SymbolId> subjects;
  for (const UnitPtr &function : unit ? functionsOf(unit) : std::span<const UnitPtr>()) {
    Node &node = llvmFunction(function->symbol);
    TRY(update(node, function, noSymbol, false));
    listIfLoose(node);
    subjects.push_back(node.tracked);
  }
  if (subjects.empty() && functions_.contains(seen_.stage->symbol)) {
    Node &node = llvmFunction(seen_.stage->symbol);
    subjects.push_back(node.tracked);
    if (unit && seen_.stage->verdict != Verdict::NoOp)
      record(node.tracked, unit, false);
  }
  return subjects;
}

SymbolTracker::Node &SymbolTracker::llvmFunction(const std::string &symbol) {
  root_.overtaken = true;
  const size_t held = root_.children.size();
  const auto [place, isNew] = functions_.try_emplace(symbol, held + loose_.size());
  if (isNew)
    loose_.emplace_back();
  return place->second < held ? root_.children[place->second] : loose_[place->second - held];
}

Result<void> SymbolTracker::update(Node &node, const UnitPtr &unit, SymbolId parent,
                                   bool parentWasSeen) {
  const bool isNew = node.tracked == noSymbol;
  if (isNew) {
    node.tracked = symbols_.size();
    const bool isMachine = unit->operation == llvm_unit::machineFunction;
    const Language language = seen_.stage->language;
    symbols_.push_back({.key = keyOf(*unit),
                        .symbol = unit->symbol,
                        .compilation = seen_.stage->compilation,
                        .language = isMachine ? language : irLanguage(language).moduleLanguage});
  }
  if (parent != noSymbol)
    symbols_[node.tracked].parent = parent;
  const Version *last = isNew ? nullptr : &symbols_[node.tracked].versions.back();
  const bool aliasesMayDiffer = !isNew && unit->has(Unit::UsesAliases) && node.margins != margins_;
  if (node.unit == unit && !node.overtaken && !aliasesMayDiffer && !last->isFragment())
    return {};

  if (isNew || last->isFragment() || node.unit->head != unit->head ||
      node.unit->tail != unit->tail ||
      (aliasesMayDiffer && !TRY(text_.aliasesAgree(*unit, last->margins, margins_))))
    record(node.tracked, unit, isNew && !parentWasSeen);
  matchChildren(node, *unit);
  node.unit = unit;
  node.margins = margins_;
  node.overtaken = false;
  for (size_t i = 0; i < unit->children.size(); ++i)
    TRY(update(node.children[i], unit->children[i], node.tracked, !isNew || parentWasSeen));
  return {};
}

/// Gives the node a child for each of the unit's: its earlier one, a loose one, or a blank.
void SymbolTracker::matchChildren(Node &node, const Unit &unit) {
  if (std::ranges::equal(node.children, unit.children, [&](const Node &old, const UnitPtr &child) {
        return old.unit == child || symbols_[old.tracked].key == keyOf(*child);
      }))
    return;
  std::vector<Node> earlier = std::exchange(node.children, {});
  std::multimap<std::string, Node *> candidates;
  for (Node &candidate : earlier)
    if (candidate.unit)
      candidates.emplace(symbols_[candidate.tracked].key, &candidate);
  for (const UnitPtr &child : unit.children) {
    const std::string key = keyOf(*child);
    const auto first = candidates.lower_bound(key);
    node.children.push_back(first != candidates.end() && first->first == key
                                ? std::exchange(*candidates.extract(first).mapped(), {})
                                : takeLoose(key, node.tracked));
  }
  for (const Node &gone : earlier)
    remove(gone);
}

void SymbolTracker::listIfLoose(const Node &node) {
  const std::less<const Node *> precedes;
  if (!precedes(&node, loose_.data()) && precedes(&node, loose_.data() + loose_.size()))
    loosePlaces_[symbols_[node.tracked].key].insert(&node - loose_.data());
}

/// The first with the key that does not itself hold `holder`; else a blank.
SymbolTracker::Node SymbolTracker::takeLoose(const std::string &key, SymbolId holder) {
  const auto found = loosePlaces_.find(key);
  if (found == loosePlaces_.end())
    return {};
  std::set<size_t> &places = found->second;
  const auto place = std::ranges::find_if(
      places, [&](size_t each) { return !holds(loose_[each].tracked, holder); });
  return place == places.end() ? Node() : std::exchange(loose_[places.extract(place).value()], {});
}

bool SymbolTracker::holds(SymbolId outer, SymbolId inner) const {
  while (inner != noSymbol && inner != outer)
    inner = symbols_[inner].parent;
  return inner == outer;
}

void SymbolTracker::remove(const Node &node) {
  if (node.unit)
    record(node.tracked, nullptr, false);
  for (const Node &child : node.children)
    remove(child);
}

void SymbolTracker::record(SymbolId tracked, const UnitPtr &unit, bool firstSight) {
  const DumpRef *author = firstSight ? nullptr : authorOf(tracked);
  symbols_[tracked].versions.push_back(
      {.stage = (author != nullptr ? author : &seen_)->stage->index,
       .dump = seen_.dump,
       .cause = firstSight          ? Cause::FirstSight
                : author != nullptr ? causeOf(author->stage->verdict)
                                    : Cause::Doubt,
       .unit = unit,
       .margins = margins_});
}

/// What a Before dump shows is the work of the last run that began on the symbol and has not ended.
const DumpRef *SymbolTracker::authorOf(SymbolId tracked) const {
  if (seen_.dump == seen_.stageDumps.after)
    return &seen_;
  const DumpRef *author = nullptr;
  for (; tracked != noSymbol; tracked = symbols_[tracked].parent) {
    const auto begun = begun_.find(tracked);
    if (begun == begun_.end())
      continue;
    const DumpRef &run = begun->second;
    if ((run.stageDumps.after == 0 || run.stageDumps.after > seen_.dump) &&
        (author == nullptr || run.dump > author->dump))
      author = &run;
  }
  return author;
}

} // namespace irscope
