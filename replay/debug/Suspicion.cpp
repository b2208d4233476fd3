#include "replay/debug/Suspicion.h"

#include "core/support/Hash.h"
#include "replay/debug/Fingerprints.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace irscope {
namespace {

using Kind = Slice::Statement::Kind;
using Role = Slice::Operand::Role;
using Source = Slice::Operand::Source;
using Hashes = std::unordered_set<uint64_t>;

/// A step's score is the product of one of each of these groups.
namespace weight {
// How it reaches the criterion: by wrong values alone, through a branch, through a value that the
// earlier stage has too, through one that it can hardly have by chance, or not at all.
constexpr double decides = 0.8;
constexpr double behindKnown = 0.4;
constexpr double behindRight = 0.1;
constexpr double unrelated = 0.05;
// The earlier stage had the same result from the same operands, or that result from others.
constexpr double confirmed = 0.1;
constexpr double rightResult = 0.3;
// One of its operands is wrong already.
constexpr double inherited = 0.15;
// The earlier stage has a step that the later lacks, with the same operands, or all but one.
constexpr double sameOperands = 4;
constexpr double similar = 2;
// The least that a branch has of its condition's score.
constexpr double byCondition = 0.5;
} // namespace weight

/// The steps of the earlier slice that the later lacks, by what a counterpart would share.
class Twins {
public:
  Twins(const Slice &good, const Fingerprints &prints, const Hashes &badOutcomes)
      : good_(good), prints_(prints) {
    for (uint32_t number = 0; number < good.steps.size(); ++number) {
      const Slice::Step &step = good.steps[number];
      if (badOutcomes.contains(prints.outcomeOf(number)) ||
          good.statementOf(step).kind == Kind::Copy)
        continue;
      if (computes(good, step))
        add(prints.operandsOf(number), number);
      for (const Slice::Operand &operand : good.operandsOf(step))
        if (isValue(operand))
          for (const uint64_t place : {uint64_t{0}, placeOf(good, step)})
            add(allBut(prints, number, operand) + place, number);
    }
  }

  const Slice::Step *withOperandsOf(const Slice &bad, const Fingerprints &prints,
                                    uint32_t number) const {
    return computes(bad, bad.steps[number]) ? find(prints.operandsOf(number)) : nullptr;
  }

  /// One that has the same operation, and differs in only this operand. Gives its value for that.
  struct Similar {
    const Slice::Step *step = nullptr;
    Slice::Value operand;
  };
  std::optional<Similar> differingIn(const Slice &bad, const Fingerprints &prints, uint32_t number,
                                     const Slice::Operand &operand) const {
    const Slice::Step &step = bad.steps[number];
    const uint64_t others = allBut(prints, number, operand);
    const bool isTelling = std::ranges::any_of(bad.operandsOf(step), [&](const auto &other) {
      return &other != &operand && isValue(other) && other.source != Source::Literal &&
             isDistinctive(other.value);
    });
    const Slice::Step *twin = find(others + placeOf(bad, step));
    if (twin == nullptr && isTelling)
      twin = find(others);
    if (twin == nullptr)
      return std::nullopt;
    for (const Slice::Operand &own : good_.operandsOf(*twin))
      if (isValue(own) && allBut(prints_, twin - good_.steps.data(), own) == others)
        return Similar{twin, own.value};
    return std::nullopt;
  }

private:
  static bool computes(const Slice &slice, const Slice::Step &step) {
    const Kind kind = slice.statementOf(step).kind;
    return kind == Kind::Compute || kind == Kind::Call;
  }

  static uint64_t placeOf(const Slice &slice, const Slice::Step &step) {
    const Slice::Thread &thread = slice.threads[step.thread];
    uint64_t place = mixHash(1, step.iteration);
    for (size_t axis = 0; axis < thread.block.size(); ++axis)
      place = mixHash(mixHash(place, thread.block[axis]), thread.thread[axis]);
    return place;
  }

  static uint64_t allBut(const Fingerprints &prints, uint32_t step, const Slice::Operand &operand) {
    return mixHash(prints.operationOf(step), prints.operandsOf(step) - keyOf(operand.value));
  }

  void add(uint64_t key, uint32_t step) { steps_.try_emplace(key, step); }
  const Slice::Step *find(uint64_t key) const {
    const auto found = steps_.find(key);
    return found == steps_.end() ? nullptr : &good_.steps[found->second];
  }

  const Slice &good_;
  const Fingerprints &prints_;
  std::unordered_map<uint64_t, uint32_t> steps_;
};

Hashes outcomesOf(const Slice &slice, const Fingerprints &prints) {
  Hashes outcomes;
  for (uint32_t number = 0; number < slice.steps.size(); ++number)
    outcomes.insert(prints.outcomeOf(number));
  return outcomes;
}

class LineWeigher {
public:
  LineWeigher(const Slice &good, const Slice &bad)
      : bad_(bad), goodPrints_(good), prints_(bad), outcomes_(outcomesOf(good, goodPrints_)),
        twins_(good, goodPrints_, outcomesOf(bad, prints_)) {
    for (uint32_t number = 0; number < good.steps.size(); ++number) {
      values_.insert(keyOf(good.steps[number].value));
      for (size_t depth = 0; depth < Fingerprints::shapeDepths; ++depth)
        shapes_.insert(goodPrints_.shapeOf(number, depth) + depth);
    }
  }

  std::map<uint32_t, Suspicion> weigh() {
    findWrongValues();
    findNewShapes();
    findRelevance();
    std::map<uint32_t, Suspicion> lines;
    std::vector<double> scores;
    for (uint32_t number = 0; number < bad_.steps.size(); ++number) {
      const uint32_t line = bad_.statementOf(bad_.steps[number]).line;
      Suspicion own = suspicionOf(number);
      // The back end may fold the sense of a branch into its comparison.
      for (const Slice::Operand &operand : bad_.operandsOf(bad_.steps[number]))
        if (operand.role == Role::Guard && operand.step != Slice::none)
          own.score = std::max(own.score, weight::byCondition * scores[operand.step]);
      scores.push_back(own.score);
      // Of equals, the earliest.
      if (line != 0 && own.score > lines[line].score)
        lines[line] = own;
    }
    findExpectedByUsers(lines);
    return lines;
  }

private:
  bool isConfirmed(uint32_t step) const { return outcomes_.contains(prints_.outcomeOf(step)); }

  /// A float may be a few steps off, since a pass may fuse and reorder.
  bool isRight(const Slice::Value &value) const {
    using enum Slice::Value::Type;
    const int reach = value.type == F32 || value.type == F64 ? 4 : 0;
    for (int offset = -reach; isDistinctive(value) && offset <= reach; ++offset)
      if (values_.contains(keyOf({value.bits + offset, value.width, value.type, value.argument})))
        return true;
    return false;
  }

  /// It moves a value between registers and the stack, which one stage may do and the other not.
  bool isPlainCopy(uint32_t number) const {
    const Slice::Step &step = bad_.steps[number];
    return prints_.isCopy(number) &&
           std::ranges::none_of(bad_.operandsOf(step), [](const auto &each) {
             return each.role == Role::Guard ||
                    (each.role == Role::Address && each.value.argument != Slice::Value::stack);
           });
  }

  bool hasWrongOperand(const Slice::Step &step) const {
    return std::ranges::any_of(bad_.operandsOf(step), [&](const Slice::Operand &operand) {
      return isValue(operand) && operand.step != Slice::none && isWrong_[operand.step];
    });
  }

  void findWrongValues() {
    for (uint32_t number = 0; number < bad_.steps.size(); ++number) {
      const Slice::Step &step = bad_.steps[number];
      if (isPlainCopy(number))
        isWrong_.push_back(hasWrongOperand(step));
      else if (bad_.statementOf(step).line == 0)
        isWrong_.push_back(!isConfirmed(number) && !isRight(step.value) && hasWrongOperand(step));
      else
        isWrong_.push_back(!isConfirmed(number) &&
                           (prints_.isCopy(number) || !isRight(step.value)));
    }
  }

  bool hasNewShape(uint32_t step, size_t depth) const {
    const uint64_t shape = prints_.shapeOf(step, depth);
    return shape != Fingerprints::unknown && !shapes_.contains(shape + depth);
  }

  /// A shape is the step's own where those of its operands are not new already. Where few lines
  /// have one, it says much; after a pass that reshapes everything, nothing.
  void findNewShapes() {
    std::set<uint32_t> all;
    std::array<std::set<uint32_t>, Fingerprints::shapeDepths> reshaped;
    for (uint32_t number = 0; number < bad_.steps.size(); ++number) {
      const Slice::Step &step = bad_.steps[number];
      const uint32_t line = bad_.statementOf(step).line;
      size_t depth = 0;
      while (depth < Fingerprints::shapeDepths && !hasNewShape(number, depth))
        ++depth;
      const bool isInherited =
          depth > 0 && std::ranges::any_of(bad_.operandsOf(step), [&](const auto &operand) {
            const uint32_t origin = prints_.originOf(operand).step;
            return isValue(operand) && origin != Slice::none && hasNewShape(origin, depth - 1);
          });
      if (isInherited ||
          (isPlainCopy(number) && bad_.operandsOf(step).front().source != Source::Literal))
        depth = Fingerprints::shapeDepths;
      newDepths_.push_back(depth);
      all.insert(line);
      for (; line != 0 && depth < Fingerprints::shapeDepths; ++depth)
        reshaped[depth].insert(line);
    }
    for (size_t depth = 0; depth < Fingerprints::shapeDepths; ++depth)
      shapeWeights_[depth] =
          (static_cast<double>(all.size()) + 4) / static_cast<double>(reshaped[depth].size() + 1);
    shapeWeights_.back() = 1;
  }

  /// Of `and`, only a false operand explains a false result, and so with `or`.
  bool isOverruled(const Slice::Step &step, const Slice::Operand &operand) const {
    const std::string &operation = bad_.statementOf(step).operation;
    return step.value.width == 1 && operand.value.bits != step.value.bits &&
           operation.starts_with(step.value.bits == 0 ? "and." : "or.");
  }

  void findRelevance() {
    relevance_.assign(bad_.steps.size(), weight::unrelated);
    const auto raise = [&](const Slice::Operand &operand, double relevance) {
      if (operand.step != Slice::none)
        relevance_[operand.step] =
            std::max(relevance_[operand.step],
                     isValue(operand) ? relevance : std::min(relevance, weight::decides));
    };
    for (const Slice::Operand &root : bad_.roots)
      raise(root, 1);
    for (uint32_t number = bad_.steps.size(); number-- > 0;) {
      const Slice::Step &step = bad_.steps[number];
      const bool passesOn = isPlainCopy(number) || step.value.width == 1;
      const double through = passesOn                                   ? 1
                             : !isWrong_[number] && isRight(step.value) ? weight::behindRight
                             : isConfirmed(number)                      ? weight::behindKnown
                                                                        : 1;
      for (const Slice::Operand &operand : bad_.operandsOf(step))
        raise(operand, std::min(relevance_[number], isValue(operand) && isOverruled(step, operand)
                                                        ? weight::behindRight
                                                        : through));
    }
  }

  Suspicion suspicionOf(uint32_t number) const {
    const Slice::Step &step = bad_.steps[number];
    Suspicion suspicion{relevance_[number] * shapeWeights_[newDepths_[number]], number};
    if (isConfirmed(number) || isPlainCopy(number))
      suspicion.score *= weight::confirmed;
    else if (!isWrong_[number])
      suspicion.score *= weight::rightResult;
    if (hasWrongOperand(step))
      suspicion.score *= weight::inherited;
    if (!isWrong_[number] || isPlainCopy(number))
      return suspicion;
    if (const Slice::Step *twin = twins_.withOperandsOf(bad_, prints_, number)) {
      suspicion.score *= weight::sameOperands;
      suspicion.expected = twin->value;
      suspicion.hasRightOperands =
          std::ranges::any_of(bad_.operandsOf(step), isDistinctive, &Slice::Operand::value);
      return suspicion;
    }
    for (const Slice::Operand &operand : bad_.operandsOf(step)) {
      if (const auto similar = isValue(operand) ? twins_.differingIn(bad_, prints_, number, operand)
                                                : std::nullopt) {
        suspicion.score *= weight::similar;
        suspicion.expected = similar->step->value;
        break;
      }
    }
    return suspicion;
  }

  /// What uses a wrong value may have a counterpart, which then has the right one.
  void findExpectedByUsers(std::map<uint32_t, Suspicion> &lines) const {
    std::unordered_map<uint32_t, Suspicion *> open;
    for (auto &[line, suspicion] : lines)
      if (!suspicion.expected && isWrong_[suspicion.step])
        open[suspicion.step] = &suspicion;
    for (uint32_t number = 0; number < bad_.steps.size(); ++number)
      for (const Slice::Operand &operand : bad_.operandsOf(bad_.steps[number]))
        if (const auto found = open.find(prints_.originOf(operand).step);
            operand.role == Role::Data && found != open.end() && !found->second->expected)
          if (const auto similar = twins_.differingIn(bad_, prints_, number, operand))
            found->second->expected = similar->operand;
  }

  const Slice &bad_;
  const Fingerprints goodPrints_;
  const Fingerprints prints_;
  /// These three are of the earlier slice.
  const Hashes outcomes_;
  Hashes values_;
  Hashes shapes_;
  const Twins twins_;

  /// These three have one for each step.
  std::vector<bool> isWrong_;
  std::vector<uint8_t> newDepths_;
  std::vector<double> relevance_;
  std::array<double, Fingerprints::shapeDepths + 1> shapeWeights_{};
};

} // namespace

std::map<uint32_t, Suspicion> weighLines(const Slice &good, const Slice &bad) {
  return LineWeigher(good, bad).weigh();
}

} // namespace irscope
