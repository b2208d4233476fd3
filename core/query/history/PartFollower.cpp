#include "core/query/history/PartFollower.h"

#include "core/trace/LlvmUnits.h"

#include <algorithm>
#include <map>
#include <utility>

namespace irscope {
namespace {

/// An LLVM function is the same part once it has lost its body.
std::string keyOf(const Unit &unit) {
  return unit.operation == llvm_unit::declaration ? "function@" + unit.symbol : unit.familyKey();
}

Cause causeOf(Verdict verdict) {
  return verdict == Verdict::Changed ? Cause::Pass
         : verdict == Verdict::NoOp  ? Cause::Spelling
                                     : Cause::Doubt;
}

} // namespace

Result<std::vector<PartId>> PartFollower::take(const Sight &sight, const DumpRecord &dump) {
  sight_ = sight;
  const bool isMlir = sight.stage->language == Language::Mlir;
  std::vector<PartId> subjects = TRY(dump.unit && dump.path.empty() ? takeRoot(dump)
                                     : isMlir                       ? takeNested(dump)
                                                                    : takeLlvm(dump.unit));
  if (sight.dump == sight.stageDumps.before)
    for (const PartId part : subjects)
      begun_[part] = sight;
  return subjects;
}

Result<std::vector<PartId>> PartFollower::takeRoot(const DumpRecord &dump) {
  // In a folder of phases, nothing outlasts a translation.
  const Language language = sight_.stage->language;
  if (root_.unit && language != Language::Machine && parts_[root_.part].language != language)
    remove(std::exchange(root_, {}));
  const UnitPtr previous = root_.unit;
  margins_ = dump.margins;
  TRY(update(root_, dump.unit, noPart, false));
  parts_[root_.part].isRoot = true;
  for (const Node &node : std::exchange(loose_, {}))
    remove(node);
  loosePlaces_ = decltype(loosePlaces_)();
  if (sight_.stage->language != Language::Mlir &&
      (previous != dump.unit || functions_.size() != root_.children.size())) {
    functions_.clear();
    for (const Node &function : root_.children)
      functions_.emplace(function.unit->symbol, functions_.size());
  }
  // At module scope, only the header says what the pass ran on.
  const PartId named = findSubject();
  lastSubject_ = named == noPart ? root_.part : named;
  lastWasWrapper_ = sight_.stage->wrapper && sight_.dump == sight_.stageDumps.after;
  return std::vector{lastSubject_};
}

/// Several may have the header's name, as each dispatch's variant does. Module scope has no
/// threads, so it is the one that changed, or else the one that the last pass was in, or else the
/// next.
PartId PartFollower::findSubject() const {
  const Stage &stage = *sight_.stage;
  PartId best = noPart;
  int bestRank = -1;
  bool isPastLast = false;
  // Gives whether anything in the node has changed.
  const std::function<bool(const Node &)> visit = [&](const Node &node) {
    const bool follows = isPastLast;
    bool changed = parts_[node.part].versions.back().dump == sight_.dump;
    // A wrapper's dump comes after those of all that it holds.
    isPastLast |= node.part == lastSubject_ && !lastWasWrapper_;
    for (const Node &child : node.children)
      changed |= visit(child);
    isPastLast |= node.part == lastSubject_;
    const int rank = changed ? 3 : isPastLast != follows ? 2 : follows ? 1 : 0;
    if (rank > bestRank && isNamed(node, stage)) {
      best = node.part;
      bestRank = rank;
    }
    return changed;
  };
  if (isNamed(root_, stage))
    return root_.part;
  visit(root_);
  return best;
}

bool PartFollower::isNamed(const Node &node, const Stage &stage) {
  return node.unit->symbol == stage.symbol &&
         (stage.language != Language::Mlir || stage.operation.ends_with(node.unit->operation));
}

Result<std::vector<PartId>> PartFollower::takeNested(const DumpRecord &dump) {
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
  TRY(update(*node, dump.unit, noPart, false));
  listIfLoose(*node);
  return std::vector{node->part};
}

Result<std::vector<PartId>> PartFollower::takeLlvm(const UnitPtr &unit) {
  if (unit && unit->operation == llvm_unit::machineFunction) {
    Node &node = machineFunctions_[unit->symbol];
    TRY(update(node, unit, noPart, functions_.contains(unit->symbol)));
    return std::vector{node.part};
  }
  std::vector<PartId> subjects;
  for (const UnitPtr &function : unit ? functionsOf(unit) : std::span<const UnitPtr>()) {
    Node &node = llvmFunction(function->symbol);
    TRY(update(node, function, noPart, false));
    listIfLoose(node);
    subjects.push_back(node.part);
  }
  if (subjects.empty() && functions_.contains(sight_.stage->symbol)) {
    Node &node = llvmFunction(sight_.stage->symbol);
    subjects.push_back(node.part);
    if (unit && sight_.stage->verdict != Verdict::NoOp)
      record(node.part, unit, false);
  }
  return subjects;
}

PartFollower::Node &PartFollower::llvmFunction(const std::string &symbol) {
  root_.overtaken = true;
  const size_t held = root_.children.size();
  const auto [place, isNew] = functions_.try_emplace(symbol, held + loose_.size());
  if (isNew)
    loose_.emplace_back();
  return place->second < held ? root_.children[place->second] : loose_[place->second - held];
}

Result<void> PartFollower::update(Node &node, const UnitPtr &unit, PartId parent,
                                  bool parentWasSeen) {
  const bool isNew = node.part == noPart;
  if (isNew) {
    node.part = parts_.size();
    const bool isMachine = unit->operation == llvm_unit::machineFunction;
    const Language language = sight_.stage->language;
    parts_.push_back(
        {.key = keyOf(*unit),
         .symbol = unit->symbol,
         .compilation = sight_.stage->compilation,
         .language = language == Language::Machine && !isMachine ? Language::Llvm : language});
  }
  if (parent != noPart)
    parts_[node.part].parent = parent;
  const Version *last = isNew ? nullptr : &parts_[node.part].versions.back();
  const bool aliasesMayDiffer = !isNew && unit->has(Unit::UsesAliases) && node.margins != margins_;
  if (node.unit == unit && !node.overtaken && !aliasesMayDiffer && !last->isFragment())
    return {};

  if (isNew || last->isFragment() || node.unit->head != unit->head ||
      node.unit->tail != unit->tail ||
      (aliasesMayDiffer && !TRY(text_.aliasesAgree(*unit, last->margins, margins_))))
    record(node.part, unit, isNew && !parentWasSeen);
  matchChildren(node, *unit);
  node.unit = unit;
  node.margins = margins_;
  node.overtaken = false;
  for (size_t i = 0; i < unit->children.size(); ++i)
    TRY(update(node.children[i], unit->children[i], node.part, !isNew || parentWasSeen));
  return {};
}

/// Gives the node a child for each of the unit's: its earlier one, a loose one, or a blank.
void PartFollower::matchChildren(Node &node, const Unit &unit) {
  if (std::ranges::equal(node.children, unit.children, [&](const Node &old, const UnitPtr &child) {
        return old.unit == child || parts_[old.part].key == keyOf(*child);
      }))
    return;
  std::vector<Node> earlier = std::exchange(node.children, {});
  std::multimap<std::string, Node *> candidates;
  for (Node &candidate : earlier)
    if (candidate.unit)
      candidates.emplace(parts_[candidate.part].key, &candidate);
  for (const UnitPtr &child : unit.children) {
    const std::string key = keyOf(*child);
    const auto first = candidates.lower_bound(key);
    node.children.push_back(first != candidates.end() && first->first == key
                                ? std::exchange(*candidates.extract(first).mapped(), {})
                                : takeLoose(key, node.part));
  }
  for (const Node &gone : earlier)
    remove(gone);
}

void PartFollower::listIfLoose(const Node &node) {
  const std::less<const Node *> precedes;
  if (!precedes(&node, loose_.data()) && precedes(&node, loose_.data() + loose_.size()))
    loosePlaces_[parts_[node.part].key].insert(&node - loose_.data());
}

/// The first with the key that does not itself hold `holder`; else a blank.
PartFollower::Node PartFollower::takeLoose(const std::string &key, PartId holder) {
  const auto found = loosePlaces_.find(key);
  if (found == loosePlaces_.end())
    return {};
  std::set<size_t> &places = found->second;
  const auto place =
      std::ranges::find_if(places, [&](size_t each) { return !holds(loose_[each].part, holder); });
  return place == places.end() ? Node() : std::exchange(loose_[places.extract(place).value()], {});
}

bool PartFollower::holds(PartId outer, PartId inner) const {
  while (inner != noPart && inner != outer)
    inner = parts_[inner].parent;
  return inner == outer;
}

void PartFollower::remove(const Node &node) {
  if (node.unit)
    record(node.part, nullptr, false);
  for (const Node &child : node.children)
    remove(child);
}

void PartFollower::record(PartId part, const UnitPtr &unit, bool firstSight) {
  const Sight *author = firstSight ? nullptr : authorOf(part);
  parts_[part].versions.push_back({.stage = (author != nullptr ? author : &sight_)->stage->index,
                                   .dump = sight_.dump,
                                   .cause = firstSight          ? Cause::FirstSight
                                            : author != nullptr ? causeOf(author->stage->verdict)
                                                                : Cause::Doubt,
                                   .unit = unit,
                                   .margins = margins_});
}

/// What a Before dump shows is the work of the last run that began on the part and has not ended.
const Sight *PartFollower::authorOf(PartId part) const {
  if (sight_.dump == sight_.stageDumps.after)
    return &sight_;
  const Sight *author = nullptr;
  for (; part != noPart; part = parts_[part].parent) {
    const auto begun = begun_.find(part);
    if (begun == begun_.end())
      continue;
    const Sight &run = begun->second;
    if ((run.stageDumps.after == 0 || run.stageDumps.after > sight_.dump) &&
        (author == nullptr || run.dump > author->dump))
      author = &run;
  }
  return author;
}

} // namespace irscope
