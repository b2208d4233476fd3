#include "parser/infer/mlir/MlirCompilations.h"

#include "parser/infer/mlir/Roots.h"
#include "parser/infer/mlir/Similarity.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

namespace irscope {
namespace {

/// So many passes in their first order show that a pipeline has started over; the smaller number
/// does where the log then ends.
constexpr size_t tellingPasses = 6;
constexpr size_t tellingPassesAtEnd = 3;
/// No single run leaves less of a function than this, but for a conversion.
constexpr double sameProgram = 0.5;
constexpr size_t comparedFunctions = 8;

/// The named units of a dump that hold no others.
std::vector<PrintedUnit> leavesOf(const LoggedDump &dump) {
  std::vector<PrintedUnit> leaves;
  forEachUnit(dump.body->unit, {}, [&](const UnitPtr &unit, const UnitPath &) {
    if (unit->children.empty() && !unit->symbol.empty())
      leaves.push_back({unit, dump.body->margins});
  });
  return leaves;
}

std::string unitOf(const LoggedDump &dump) {
  return dump.header.operation.empty() && dump.body->unit
             ? dump.body->unit->key()
             : dump.header.operation.str() + '@' + dump.header.symbol.str();
}

/// What the dumps of one compilation have shown so far.
class CompilationSplitter {
public:
  CompilationSplitter(std::span<const LoggedDump> dumps, Similarity &similarity)
      : dumps_(dumps), similarity_(similarity) {}

  void add(size_t index) {
    const LoggedDump &dump = dumps_[index];
    if (dump.isRun() && passes_.size() < tellingPasses &&
        std::ranges::count(passes_, dump.header.pass) == 0)
      passes_.push_back(dump.header.pass);
    if (dump.header.failed)
      for (const std::string &unit : {unitOf(dump), std::string()})
        failures_[unit].insert(dump.header.pass);
    if (!dump.body->unit)
      return;
    if (root_ == nullptr)
      earlyKinds_ |= dump.body->operationKinds;
    recentKinds_ = dump.body->operationKinds | (dump.isRoot ? Kinds() : recentKinds_);
    if (dump.isRoot)
      root_ = &dump;
    if (last_ != nullptr && last_->body->unit == dump.body->unit)
      return;
    last_ = &dump;
    for (const PrintedUnit &leaf : leavesOf(dump)) {
      History &history = functions_.try_emplace(leaf.unit->symbol, History{leaf}).first->second;
      history.hasDuplicates |= std::exchange(history.lastDump, &dump) == &dump;
      history.latest = leaf;
    }
  }

  Result<bool> endsBefore(size_t index) {
    const LoggedDump &dump = dumps_[index];
    const DumpHeader &previous = dumps_[index - 1].header;
    if (dump.followsEnd || dump.startsAreKnown)
      return dump.followsEnd;
    if (!dump.body->unit || passes_.empty() || last_ == nullptr ||
        (previous.phase == Phase::Before && dump.header.phase == Phase::After))
      return false;
    if (followsFailure(dump) || (revertsToEarlyIr(dump) && !expandsInPlace(dump)))
      return true;
    const bool firstPass = dump.header.pass == passes_.front();
    if (dump.isRoot && root_ != nullptr && dump.body->unit != root_->body->unit && isStranger(dump))
      return firstPass ||
             TRY(similarity_.between({dump.body->unit, dump.body->margins},
                                     {root_->body->unit, root_->body->margins})) < sameProgram / 2;
    return firstPass ? startsOver(index) : false;
  }

private:
  using Kinds = OperationKinds;

  struct History {
    PrintedUnit first;
    PrintedUnit latest;
    const LoggedDump *lastDump = nullptr;
    bool hasDuplicates = false;
  };

  /// After a failure only siblings run on, and wrappers fail in their turn.
  bool followsFailure(const LoggedDump &dump) const {
    const bool onRoot = dump.isRoot && (dump.header.operation.empty() ||
                                        dump.header.operation.str().ends_with("builtin.module"));
    const auto named = functions_.find(dump.header.symbol.empty() ? dump.body->unit->symbol
                                                                  : dump.header.symbol.str());
    const bool mayBeSibling =
        !onRoot && (dump.body->unit->has(Unit::Container) ||
                    (named != functions_.end() && named->second.hasDuplicates));
    const auto failed = failures_.find(onRoot ? "" : unitOf(dump));
    return !mayBeSibling && failed != failures_.end() &&
           (!dump.header.failed || failed->second.contains(dump.header.pass));
  }

  /// Passes lower. IR that is mostly of kinds that have gone, and more like the first, is new.
  bool revertsToEarlyIr(const LoggedDump &dump) const {
    const Kinds &kinds = dump.body->operationKinds;
    const size_t recent = (kinds & recentKinds_).count();
    const size_t revived = (kinds & earlyKinds_ & ~recentKinds_).count();
    // Kinds are hashed, so some of the many that a conversion brings in will look like early ones.
    const size_t byChance =
        (kinds.count() - recent) * (earlyKinds_ & ~recentKinds_).count() * 4 / kinds.size();
    return root_ != nullptr && 2 * recent < kinds.count() &&
           (kinds & earlyKinds_).count() >= recent + 2 &&
           revived >= 2 + byChance + (kinds & recentKinds_ & ~earlyKinds_).count() * 2;
  }

  /// A pass that spells a few operations out in many may bring back kinds that an early cleanup
  /// removed. Unlike a new start, it keeps most of the kinds that it found, in the same functions.
  bool expandsInPlace(const LoggedDump &dump) const {
    return dump.isRoot && dump.header.pass != passes_.front() && !isStranger(dump) &&
           3 * (dump.body->operationKinds & recentKinds_).count() >= 2 * recentKinds_.count();
  }

  /// Whether a root has another name, or none of the symbols seen so far.
  bool isStranger(const LoggedDump &root) const {
    const std::string &name = root.body->unit->symbol;
    if (!name.empty() && !root_->body->unit->symbol.empty() && name != root_->body->unit->symbol)
      return true;
    const std::vector<PrintedUnit> leaves = leavesOf(root);
    return !leaves.empty() && !functions_.empty() &&
           std::ranges::none_of(leaves, [&](const PrintedUnit &leaf) {
             // A binary hides the kernels that it was made of.
             return functions_.contains(leaf.unit->symbol) ||
                    (leaf.unit->operation == "gpu.binary" && root.header.pass != passes_.front());
           });
  }

  Result<bool> startsOver(size_t index) {
    const LoggedDump &dump = dumps_[index];
    // The same pipeline would have reached the root the first time too.
    if (root_ == nullptr && (rootFollows(index) || isAlwaysNested(dump)))
      return false;
    // A pipeline may end with the pass that it starts with.
    if (runsAgain(index) && !runsAgain(0))
      return false;
    bool known = false;
    std::vector<std::pair<PrintedUnit, const History *>> changed;
    for (const PrintedUnit &leaf : leavesOf(dump)) {
      const auto found = functions_.find(leaf.unit->symbol);
      known |= found != functions_.end();
      // However much it differs from the input, the first pass has only just reached it.
      if (found != functions_.end() && !dump.isRoot && passes_.size() == 1 &&
          !found->second.lastDump->isRun())
        continue;
      if (found != functions_.end() && !found->second.hasDuplicates &&
          leaf.unit != found->second.latest.unit && changed.size() < comparedFunctions)
        changed.emplace_back(leaf, &found->second);
    }
    if (!known)
      return root_ != nullptr && !dump.body->unit->symbol.empty() && passes_.size() > 1 &&
             repeatsPasses(index);
    if (changed.empty() || !repeatsPasses(index))
      return false;
    double likeFirst = 0;
    double likeLatest = 0;
    for (const auto &[leaf, history] : changed) {
      likeFirst += TRY(similarity_.between(leaf, history->first));
      likeLatest += TRY(similarity_.between(leaf, history->latest));
    }
    return likeFirst > likeLatest || likeLatest < sameProgram * changed.size();
  }

  /// Whether the next dump is of the same pass on the same unit.
  bool runsAgain(size_t index) const {
    if (index + 1 == dumps_.size())
      return false;
    const UnitPtr &unit = dumps_[index].body->unit;
    const UnitPtr &next = dumps_[index + 1].body->unit;
    return dumps_[index].header == dumps_[index + 1].header && unit && next &&
           unit->operation == next->operation &&
           (unit->symbol == next->symbol || !functions_.contains(next->symbol));
  }

  bool rootFollows(size_t index) {
    while (nextRoot_ < dumps_.size() && (nextRoot_ < index || !dumps_[nextRoot_].isRoot))
      ++nextRoot_;
    return nextRoot_ < dumps_.size();
  }

  /// Whether, from this dump on, passes first appear in the order in which they did before.
  bool repeatsPasses(size_t index) const {
    size_t matched = 0;
    for (; index < dumps_.size() && matched < passes_.size(); ++index) {
      const size_t place = std::ranges::find(passes_, dumps_[index].header.pass) - passes_.begin();
      if (place > matched)
        return false;
      matched += place == matched ? 1 : 0;
    }
    return matched >= std::min(passes_.size(), tellingPassesAtEnd);
  }

  /// From the compilation's first dump to the end of the log.
  std::span<const LoggedDump> dumps_;
  Similarity &similarity_;
  /// The first few distinct passes, in order.
  std::vector<Name> passes_;
  /// The passes that have failed on each unit; under the empty name, on any.
  std::map<std::string, std::set<Name>> failures_;
  const LoggedDump *root_ = nullptr;
  const LoggedDump *last_ = nullptr;
  size_t nextRoot_ = 0;
  /// Up to the first dump of the root, and since the last.
  Kinds earlyKinds_;
  Kinds recentKinds_;
  std::unordered_map<std::string, History> functions_;
};

} // namespace

Result<std::vector<size_t>> findCompilations(std::span<const LoggedDump> dumps,
                                             const PieceStore &pieces) {
  Similarity similarity(pieces);
  std::vector<size_t> starts;
  for (size_t start = 0, length = 0; start < dumps.size(); start += length) {
    starts.push_back(start);
    CompilationSplitter compilation(dumps.subspan(start), similarity);
    length = 0;
    do
      compilation.add(length++);
    while (start + length < dumps.size() && !TRY(compilation.endsBefore(length)));
  }
  return starts;
}

} // namespace irscope
