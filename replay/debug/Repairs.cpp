#include "replay/debug/Repairs.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace irscope {
namespace {

namespace likelihood {
/// A pass that has made a value and not used it most likely meant to.
constexpr double unusedValue = 10;
constexpr double usualUnused = 2;
constexpr double nearValue = 0.8;
constexpr double argument = 0.5;
constexpr double otherOperator = 2;
constexpr double exchange = 2;
constexpr double offByOne = 2;
constexpr double otherNumber = 0.6;
constexpr double opposite = 2;
constexpr double alternative = 2;
/// Shared among the numbers that only the earlier stage has.
constexpr double lostNumber = 2;
/// For the one lane of a constant that breaks an even progression.
constexpr double unevenLane = 20;
/// A factor for an unused one among the values of a line.
constexpr double unusedPart = 6;
/// A correction that the text would need a further operation for.
constexpr double adjustment = 0.2;
/// Factors for replacing an operand that would then be unused, as many a constant is, and one that
/// the operation has twice.
constexpr double orphaned = 0.1;
constexpr double orphanedConstant = 0.3;
constexpr double repeated = 3;
/// Factors for a predicate that differs in more than one respect, for a number that is less round
/// than the one it replaces, and for one of many numbers on a line.
constexpr double farPredicate = 0.2;
constexpr double lessRound = 0.4;
constexpr double oneOfMany = 0.4;
/// A factor for a number that the earlier stage has, in place of a neighbour that it lacks.
constexpr double restoredNumber = 4;
/// A factor for a comparison of scalars that compilers seldom write: one that admits its bound, or
/// has the bound on its left.
constexpr double oddComparison = 0.4;
/// A factor for an operator that a loop implies and does not spell.
constexpr double implied = 0.05;
} // namespace likelihood

/// Of the earlier values of the right type, and of the lines that are searched for them.
constexpr size_t nearValueLimit = 40;
constexpr uint32_t searchedLines = 400;
constexpr size_t lostLimit = 4;
/// A line with more results than this many times those that are wanted offers only all of them.
constexpr size_t partLimit = 8;

const std::vector<std::vector<std::string_view>> operatorFamilies{
    {"add", "sub", "mul"},
    {"and", "or", "xor"},
    {"shl", "lshr", "ashr"},
    {"sdiv", "udiv", "srem", "urem"},
    {"smin", "smax", "umin", "umax"},
    {"sext", "zext"},
    {"sitofp", "uitofp"},
    {"icmp eq", "icmp ne", "icmp slt", "icmp sle", "icmp sgt", "icmp sge", "icmp ult", "icmp ule",
     "icmp ugt", "icmp uge"},
    {"fadd", "fsub", "fmul", "fdiv"},
    {"minnum", "maxnum"},
    {"fcmp oeq", "fcmp une", "fcmp olt", "fcmp ole", "fcmp ogt", "fcmp oge", "fcmp ult", "fcmp ugt",
     "fcmp ord", "fcmp uno"}};

/// These differ only on NaNs and zeros.
std::string_view plainOperationOf(const Tap &tap) {
  return tap.operation == "minimum"   ? "minnum"
         : tap.operation == "maximum" ? "maxnum"
                                      : std::string_view(tap.operation);
}

bool isEquality(std::string_view operation) {
  return operation.ends_with("eq") || operation.ends_with("ne");
}

/// Comparisons are near where they differ only in signedness, direction or strictness.
bool isNear(std::string_view own, std::string_view other) {
  if (own.find("cmp") == std::string_view::npos || (isEquality(own) && isEquality(other)))
    return true;
  return own.size() == other.size() && std::inner_product(own.begin(), own.end(), other.begin(), 0,
                                                          std::plus(), std::not_equal_to()) == 1;
}

bool isOdder(std::string_view predicate, std::string_view own) {
  return own.starts_with("icmp") && own.ends_with('t') &&
         (predicate.ends_with("le") || predicate.ends_with("ge") ||
          (own.ends_with("lt") && predicate.ends_with("gt")));
}

bool isRound(uint64_t number) {
  return std::popcount(number) <= 1 || (number > 3 && std::has_single_bit(number + 1));
}

Patch adjusted(const Tap &tap, std::string operation, uint64_t constant) {
  return {tap.number, Patch::Kind::Combine, tap.number, 0,
          constant,   std::move(operation), tap.type,   tap.width};
}

/// Splits taps into those that have one key.
std::vector<Taps> grouped(const Taps &taps, const auto &keyOf) {
  std::map<decltype(keyOf(Tap())), Taps> groups;
  for (const Tap *tap : taps)
    groups[keyOf(*tap)].push_back(tap);
  std::vector<Taps> list;
  list.reserve(groups.size());
  for (auto &[key, group] : groups)
    list.push_back(std::move(group));
  return list;
}

/// The only lane that is off the progression of the others, and what it would be there.
std::optional<std::pair<const Tap *, uint64_t>> findUnevenLane(const Taps &lanes) {
  for (size_t first = 0; lanes.size() >= 4 && first <= 2; first += 2) {
    const auto expected = [&](const Tap *lane) {
      const uint64_t step = lanes[first + 1]->constant - lanes[first]->constant;
      return lanes[first]->constant + (step * (uint64_t{lane->element} - lanes[first]->element));
    };
    const auto isOff = [&](const Tap *lane) {
      return spellFor(*lane, expected(lane)) != spellFor(*lane, lane->constant);
    };
    if (const auto lane = std::ranges::find_if(lanes, isOff);
        std::ranges::count_if(lanes, isOff) == 1)
      return std::pair(*lane, expected(*lane));
  }
  return std::nullopt;
}

class Proposer {
public:
  Proposer(const TappedCode &code, uint32_t line, const Numbers &earlierNumbers)
      : code_(code), text_(code.text()), line_(line), inputs_(code.inputsOf(line)),
        uses_(text_.usesOn(line)), earlierNumbers_(earlierNumbers) {}

  std::vector<Repair> propose() {
    changeOperators();
    changeOwnNumbers();
    evenOutLanes();
    takeAlternatives();
    std::vector<std::pair<StageCode::Use, Taps>> operands;
    for (const StageCode::Use &use : uses_)
      for (const Taps &group : groupsOf(carrying(use.definition))) {
        operands.emplace_back(use, group);
        replaceOperand(use.name, group, shareOf(use, group));
      }
    exchangeOperands(operands);
    adjust();
    const double sum = std::transform_reduce(repairs_.begin(), repairs_.end(), 0.0, std::plus(),
                                             std::mem_fn(&Repair::likelihood));
    for (Repair &repair : repairs_) {
      repair.ofLine = sum;
      const Tap &tap = *code_.find(repair.patches.front().tap);
      const std::string_view other = repair.patches.front().operation;
      repair.inverts =
          (tap.operation == "br" && other == "xor") ||
          (tap.operation == "select" && repair.description.ends_with("exchanged")) ||
          (other.size() == tap.operation.size() && isEquality(other) && isEquality(tap.operation));
    }
    return std::move(repairs_);
  }

private:
  double shareOf(const StageCode::Use &use, const Taps &group) const {
    if (std::ranges::count(uses_, use.name, &StageCode::Use::name) > 1)
      return group.size() < carrying(use.definition).size() ? likelihood::repeated : 1;
    if (!text_.isOperation(use.definition) || text_.usersOf(use.definition).size() != 1)
      return 1;
    return text_.constantsOn(use.definition).empty() ? likelihood::orphaned
                                                     : likelihood::orphanedConstant;
  }

  Taps carrying(uint32_t definition) const {
    Taps taps;
    std::ranges::copy_if(inputs_, std::back_inserter(taps),
                         [&](const Tap *tap) { return code_.carries(*tap, definition); });
    return taps;
  }

  /// One name may stand twice, and one line define several names, so each way to split them counts.
  std::vector<Taps> groupsOf(const Taps &taps) const {
    std::set<Taps> groups;
    for (const Taps &alike : grouped(taps, [](const Tap &tap) {
           return std::tuple(tap.type, tap.width, tap.isConstant);
         })) {
      groups.insert(alike);
      for (const std::vector<Taps> &parts :
           {grouped(alike, [](const Tap &tap) { return std::pair(tap.operation, tap.operand); }),
            grouped(alike, [&](const Tap &tap) {
              return tap.isConstant ? 0 : code_.find(tap.source)->instruction;
            })})
        if (parts.size() <= 3)
          groups.insert(parts.begin(), parts.end());
    }
    return {groups.begin(), groups.end()};
  }

  void add(std::vector<Patch> patches, std::string description, double likelihood) {
    if (patches.empty())
      return;
    std::ranges::sort(patches);
    const auto [known, isNew] = numbers_.try_emplace(patches, repairs_.size());
    if (isNew)
      repairs_.emplace_back().likelihood = 0;
    if (repairs_[known->second].likelihood < likelihood)
      repairs_[known->second] = {line_, std::move(patches), std::move(description), likelihood};
  }

  void addForEach(const Taps &taps, const auto &patchOf, std::string description,
                  double likelihood) {
    std::vector<Patch> patches;
    for (const Tap *tap : taps)
      patches.push_back(patchOf(*tap));
    add(std::move(patches), std::move(description), likelihood);
  }

  void setConstant(const Taps &taps, uint64_t bits, const std::string &description,
                   double likelihood) {
    if (!taps.front()->isConstant || taps.front()->constant != bits)
      addForEach(
          taps,
          [&](const Tap &tap) { return Patch{tap.number, Patch::Kind::Constant, 0, 0, bits}; },
          description, likelihood);
  }

  void changeOperators() {
    std::map<std::tuple<uint32_t, uint32_t, int>, const Tap *> operands;
    Taps results;
    const double share = text_.opensRegion(line_) ? likelihood::implied : 1;
    for (const Tap *tap : code_.tapsOn(line_))
      operands[{tap->instruction, tap->element, tap->operand}] = tap;
    for (const auto &[key, tap] : operands)
      if (tap->operand == Tap::result && operands.contains({tap->instruction, tap->element, 0}))
        results.push_back(tap);
    for (const Taps &group : grouped(results, [](const Tap &tap) { return tap.operation; })) {
      const std::string_view own = plainOperationOf(*group.front());
      const auto recomputed = [&](std::string_view operation, int first) {
        return [=, &operands](const Tap &tap) {
          const Tap *left = operands[{tap.instruction, tap.element, first}];
          const Tap *right = operands[{tap.instruction, tap.element, 1 - first}];
          const Tap &typed = left != nullptr ? *left : tap;
          return Patch{tap.number,
                       Patch::Kind::Combine,
                       typed.number,
                       right != nullptr ? right->number : 0,
                       0,
                       std::string(operation),
                       typed.type,
                       typed.width};
        };
      };
      for (const std::vector<std::string_view> &family : operatorFamilies) {
        if (std::ranges::count(family, own) == 0)
          continue;
        for (const std::string_view other : family)
          if (other != own)
            addForEach(
                group, recomputed(other, 0), fmt::format("with `{}` in place of `{}`", other, own),
                share * likelihood::otherOperator *
                    (isNear(own, other) ? 1 : likelihood::farPredicate) *
                    (group.size() == 1 && isOdder(other, own) ? likelihood::oddComparison : 1));
        if (own.ends_with("sub") || own.ends_with("div") || own.ends_with("rem") ||
            own.find("sh") != own.npos)
          addForEach(group, recomputed(own, 1), "with its operands exchanged",
                     share * likelihood::exchange);
      }
    }
  }

  /// The numbers in the line itself, and those that its lowering makes of them.
  void changeOwnNumbers() {
    const bool hasTaps = !code_.tapsOn(line_).empty();
    const bool hasMany =
        std::ranges::count(text_.tokensOn(line_), TokenKind::Number, &Token::kind) > 4;
    Taps numbers;
    std::ranges::copy_if(inputs_, std::back_inserter(numbers), [&](const Tap *tap) {
      if (!tap->isConstant || (!hasTaps && uses_.empty()))
        return code_.spells(line_, *tap);
      const bool isOperand = std::ranges::any_of(
          uses_, [&](const StageCode::Use &use) { return code_.carries(*tap, use.definition); });
      // A view has only positions of its own.
      return hasTaps ? code_.spells(line_, *tap) || !isOperand
                     : !isOperand && tap->type == Tap::Type::Integer;
    });
    for (const Taps &equal : grouped(numbers, [](const Tap &tap) {
           return std::tuple(tap.type, tap.width, tap.constant);
         })) {
      const Tap &tap = *equal.front();
      const bool isSpelled = code_.spells(line_, tap);
      if (!isSpelled && !hasTaps)
        continue;
      std::vector<Taps> groups = groupsOf(equal);
      if (const std::vector<Taps> byLine = grouped(
              equal, [](const Tap &each) { return std::pair(each.line, each.instruction); });
          byLine.size() <= partLimit && hasTaps)
        groups.insert(groups.end(), byLine.begin(), byLine.end());
      for (const Taps &group : groups) {
        const double share = (isSpelled ? 1 : 0.2) * (group.size() == equal.size() ? 1 : 0.5) *
                             (hasMany ? likelihood::oneOfMany : 1);
        changeNumber(group, share);
        if (isSpelled && hasTaps && text_.constantsOn(line_).empty())
          replaceOperand(spellFor(tap, tap.constant), group, tap.width == 1 ? 1 : 0.3);
      }
    }
  }

  void evenOutLanes() {
    Taps numbers;
    std::ranges::copy_if(inputs_, std::back_inserter(numbers), [&](const Tap *tap) {
      return tap->type == Tap::Type::Integer && tap->width > 1 && code_.spells(line_, *tap);
    });
    for (const Taps &lanes :
         grouped(numbers, [](const Tap &tap) { return std::pair(tap.instruction, tap.operand); }))
      if (const auto uneven = findUnevenLane(lanes)) {
        const auto &[tap, bits] = *uneven;
        setConstant({tap}, bits,
                    fmt::format("with {} in place of {} in lane {}", spellFor(*tap, bits),
                                spellFor(*tap, tap->constant), tap->element),
                    likelihood::unevenLane);
      }
  }

  void takeAlternatives() {
    for (const Tap *tap : code_.tapsOn(line_))
      if (tap->operand == Tap::alternative)
        add({{tap->instruction, Patch::Kind::Copy, tap->number}}, "with " + tap->operation,
            likelihood::alternative);
  }

  void changeNumber(const Taps &group, double share) {
    const Tap &tap = *group.front();
    const std::string own = spellFor(tap, tap.constant);
    const auto wasThere = [&](std::string_view number) {
      return earlierNumbers_.all.contains(number);
    };
    const auto offer = [&](uint64_t bits, double likelihood) {
      if (const std::string other = spellFor(tap, bits); other != own)
        setConstant(group, bits, fmt::format("with {} in place of {}", other, own),
                    share * likelihood);
    };
    const bool isFloat = floatTypeOf(tap.type).has_value();
    std::vector<uint64_t> lost;
    for (const std::string_view number : earlierNumbers_.lost)
      if (const auto bits = parseFor(tap, number);
          bits && isFloat == (number.find('.') != number.npos))
        lost.push_back(*bits);
    for (size_t at = 0; at < lost.size() && lost.size() <= lostLimit; ++at)
      offer(lost[at], likelihood::lostNumber / static_cast<double>(lost.size()));
    if (const std::optional<ElementType> type = floatTypeOf(tap.type)) {
      const double number = floatOf(*type, tap.constant);
      for (const double other : {number + 1, number - 1, -number, 0.0})
        offer(floatBits(*type, other), likelihood::offByOne);
      return;
    }
    if (tap.width == 1)
      return offer(1 - tap.constant, likelihood::opposite);
    for (const uint64_t other : {tap.constant + 1, tap.constant - 1})
      offer(
          other,
          likelihood::offByOne *
              (isRound(tap.constant) && !isRound(other) ? likelihood::lessRound : 1) *
              (wasThere(spellFor(tap, other)) && !wasThere(own) ? likelihood::restoredNumber : 1));
    for (const uint64_t other : {tap.constant * 2, tap.constant / 2, -tap.constant, uint64_t{0}})
      offer(other, likelihood::otherNumber);
  }

  /// The first of the group's sources gives way to the first of `values`, and so on.
  static std::vector<Patch> copies(const Taps &group, std::span<const Tap *const> values) {
    std::map<uint32_t, size_t> ranks;
    for (const Tap *tap : group)
      ranks[tap->isConstant ? tap->number : tap->source] = 0;
    for (size_t next = 0; auto &[source, rank] : ranks)
      rank = next++;
    std::vector<Patch> patches;
    for (const Tap *tap : group) {
      const Tap &value =
          *values[ranks[tap->isConstant ? tap->number : tap->source] % values.size()];
      if (value.number != tap->source)
        patches.push_back({tap->number, Patch::Kind::Copy, value.number});
    }
    return patches;
  }

  /// Empty unless the line defines a constant that fits the group.
  std::vector<Patch> constantsFrom(uint32_t line, const Taps &group) const {
    const std::vector<std::string> numbers = text_.constantsOn(line);
    if (numbers.size() != 1 &&
        numbers.size() != std::ranges::max(group, {}, &Tap::element)->element + 1)
      return {};
    std::vector<Patch> patches;
    for (const Tap *tap : group)
      if (const auto bits = parseFor(*tap, numbers[tap->element % numbers.size()]))
        patches.push_back({tap->number, Patch::Kind::Constant, 0, 0, *bits});
    return patches;
  }

  /// Says whether the line has a value of the group's type.
  bool offerLine(uint32_t line, const std::string &name, const Taps &group, double likelihood) {
    const Tap &like = *group.front();
    bool fits = false;
    const std::vector<StageCode::Definition> values = text_.definitionsOn(line);
    const auto describe = [&](std::optional<size_t> part = {}) {
      if (!part && values.size() > 1)
        return fmt::format("with a value of line {} in place of {}", text_.lines().shownLine(line),
                           name);
      return fmt::format("with {} in place of {}", values[part.value_or(0)].name, name);
    };
    for (const uint32_t producer : code_.producersOf(line)) {
      if (std::vector<Patch> patches = constantsFrom(producer, group); !patches.empty()) {
        fits = true;
        if (!like.isConstant || like.constant != patches.front().constant ||
            like.constant != patches.back().constant)
          add(std::move(patches), describe(), likelihood);
      }
      const bool isHeader =
          producer != line && producer < code_.firstLineOf(like) && !text_.isOperation(producer);
      const Taps results = isHeader        ? code_.argumentsLike(like)
                           : producer == 0 ? Taps()
                                           : code_.resultsOn(producer, like);
      if (results.empty())
        continue;
      fits = true;
      const size_t wanted = grouped(group, [](const Tap &tap) {
                              return tap.isConstant ? tap.element : tap.source;
                            }).size();
      const size_t parts = results.size() / wanted;
      if (parts < 2 || parts > partLimit || like.isConstant)
        add(copies(group, results), describe(), likelihood);
      // The last argument of a linalg body is mostly never loaded.
      const bool isNamed =
          producer == line &&
          (parts == values.size() || (parts + 1 == values.size() && !values.back().isUsed));
      for (size_t part = 0; parts >= 2 && parts <= partLimit && part < parts; ++part)
        add(copies(group, std::span(results).subspan(part * wanted, wanted)),
            isNamed ? describe(part) : describe(),
            likelihood / 2 * (isNamed && !values[part].isUsed ? likelihood::unusedPart : 1));
    }
    return fits;
  }

  void replaceOperand(const std::string &name, const Taps &group, double share) {
    std::vector<uint32_t> unused;
    double nearCount = 0;
    for (uint32_t line = line_ - 1; line > 0 && line_ - line < searchedLines; --line) {
      const std::span tokens = text_.tokensOn(line);
      if (std::ranges::count(tokens, TokenKind::Value, &Token::kind) == 0 ||
          text_.nameOn(line).empty())
        continue;
      if (line < code_.firstLineOf(*group.front()) && !text_.isOperation(line))
        break;
      if (tokens.front().kind == TokenKind::Value && text_.usersOf(line).empty())
        unused.push_back(line);
      else if (nearCount < nearValueLimit)
        nearCount +=
            offerLine(line, name, group, share * likelihood::nearValue / (1 + (nearCount / 6)));
    }
    // Where a pass leaves many values unused, one of them says little.
    const double nearest = std::max(
        likelihood::unusedValue /
            std::sqrt(std::max(1.0, static_cast<double>(unused.size()) / likelihood::usualUnused)),
        2 * likelihood::nearValue);
    double unusedCount = 0;
    for (const uint32_t line : unused)
      unusedCount += offerLine(line, name, group, share * nearest / (1 + (2 * unusedCount)));
    for (const Tap *argument : code_.argumentsLike(*group.front()))
      add(copies(group, {&argument, 1}),
          fmt::format("with {} in place of {}",
                      argument->operation.empty() ? "an argument of the function"
                                                  : '%' + argument->operation,
                      name),
          share * likelihood::argument);
  }

  void exchangeOperands(const std::vector<std::pair<StageCode::Use, Taps>> &operands) {
    const auto sourcesOf = [&](const Taps &group) {
      Taps sources;
      for (const Taps &same : grouped(group, [](const Tap &tap) { return tap.source; }))
        sources.push_back(code_.find(same.front()->source));
      return sources;
    };
    const auto giveWay = [&](const Taps &group, const Taps &other, std::vector<Patch> &patches) {
      if (!other.front()->isConstant)
        std::ranges::move(copies(group, sourcesOf(other)), std::back_inserter(patches));
      for (size_t at = 0; other.front()->isConstant && at < group.size(); ++at)
        patches.push_back(
            {group[at]->number, Patch::Kind::Constant, 0, 0, other[at % other.size()]->constant});
    };
    for (size_t second = 0; second < operands.size(); ++second)
      for (const auto &[use, group] : std::span(operands).first(second)) {
        const auto &[otherUse, other] = operands[second];
        if (use.name == otherUse.name || !group.front()->hasTypeOf(*other.front()) ||
            std::ranges::find_first_of(group, other) != group.end())
          continue;
        std::vector<Patch> patches;
        giveWay(group, other, patches);
        giveWay(other, group, patches);
        // A bound is mostly defined before what is compared with it.
        const bool isOdd = group.size() == 1 && group.front()->operation.starts_with("icmp") &&
                           use.definition > otherUse.definition;
        add(std::move(patches), fmt::format("with {} and {} exchanged", use.name, otherUse.name),
            likelihood::exchange * (isOdd ? likelihood::oddComparison : 1));
      }
  }

  void adjust() {
    const Taps &own = code_.tapsOn(line_);
    for (const Taps &group : grouped(own, [](const Tap &tap) {
           return std::tuple(tap.operation, tap.operand, tap.width, tap.isFinal);
         })) {
      const Tap &tap = *group.front();
      const auto offer = [&](const char *operation, uint64_t constant, const char *description,
                             double likelihood) {
        addForEach(
            group, [&](const Tap &each) { return adjusted(each, operation, constant); },
            description, likelihood);
      };
      if (tap.type != Tap::Type::Integer)
        continue;
      if (tap.width == 1 && tap.operation == "br") {
        offer("xor", 1, "with the opposite condition", likelihood::opposite);
      } else if (tap.operation == "getelementptr" && tap.operand != Tap::result) {
        offer("mul", 2, "with elements twice as large", likelihood::otherNumber);
        offer("sdiv", 2, "with elements half as large", likelihood::otherNumber);
        offer("add", 1, "one element further on", likelihood::adjustment);
        offer("sub", 1, "one element further back", likelihood::adjustment);
      } else if (tap.isFinal && tap.width > 1 && tap.operation != "phi") {
        offer("add", 1, "with a result that is larger by 1", likelihood::adjustment);
        offer("sub", 1, "with a result that is smaller by 1", likelihood::adjustment);
      }
    }
  }

  const TappedCode &code_;
  const StageCode &text_;
  const uint32_t line_;
  const Taps inputs_;
  const std::vector<StageCode::Use> uses_;
  const Numbers &earlierNumbers_;
  std::vector<Repair> repairs_;
  std::map<std::vector<Patch>, size_t> numbers_;
};

} // namespace

std::vector<Repair> proposeRepairs(const TappedCode &code, uint32_t line,
                                   const Numbers &earlierNumbers) {
  return Proposer(code, line, earlierNumbers).propose();
}

} // namespace irscope
