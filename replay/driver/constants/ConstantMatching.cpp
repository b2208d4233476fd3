#include "replay/driver/constants/ConstantMatching.h"

#include <algorithm>
#include <map>
#include <set>

namespace irscope {
namespace {

using Constants = std::span<const ModuleConstant>;
using Numbers = std::vector<size_t>;

/// What no reshape changes.
using Kind = std::pair<std::string, int64_t>;

Kind kindOf(const ModuleConstant &constant) {
  return {constant.type.element, constant.type.count()};
}

/// Whether one shape only splits sizes of the other, as no transposition does.
bool regroups(const std::vector<int64_t> &a, const std::vector<int64_t> &b) {
  const auto productsOf = [](const std::vector<int64_t> &shape) {
    std::set<int64_t> products;
    for (int64_t product = 1; const int64_t size : shape)
      products.insert(product *= size);
    return products;
  };
  return std::ranges::includes(productsOf(a), productsOf(b)) ||
         std::ranges::includes(productsOf(b), productsOf(a));
}

/// Whether the later constant could be the result of an operation on the earlier one.
bool mayBeFolded(const ModuleConstant &earlier, const ModuleConstant &later) {
  const std::vector<int64_t> &shape = later.type.shape;
  return std::ranges::count(earlier.foldable, shape) > std::ranges::count(later.foldable, shape) ||
         !(regroups(earlier.type.shape, shape) || std::ranges::count(earlier.views, shape) > 0);
}

struct Use {
  size_t constant = 0;
  ConstantUse use;
};

std::vector<Use> usesOf(Constants constants, const Numbers &numbers) {
  std::vector<Use> uses;
  for (const size_t number : numbers)
    for (const ConstantUse &use : constants[number].uses)
      uses.push_back({number, use});
  std::ranges::sort(uses, {}, [](const Use &each) { return each.use.order; });
  return uses;
}

bool follows(const ModuleConstant &constant, size_t other) {
  return other < constant.follows.size() && constant.follows[other];
}

/// In the order of the data flow, which unlike that of the text no pass may change. Those on
/// parallel branches go by how the branches join.
std::vector<Use> usesInFlow(Constants constants, const Numbers &numbers) {
  std::vector<Use> uses = usesOf(constants, numbers);
  std::map<size_t, ptrdiff_t> depths;
  for (const size_t number : numbers)
    depths[number] = std::ranges::count_if(
        numbers, [&](size_t other) { return follows(constants[number], other); });
  std::ranges::sort(uses, {}, [&](const Use &each) {
    return std::tuple(depths[each.constant], each.use.join, each.use.order);
  });
  return uses;
}

class Matcher {
public:
  Matcher(Constants before, const std::vector<bool> &mayMatch, Constants after)
      : before_(before), after_(after), isOpen_(mayMatch), matches_(after.size()) {}

  std::vector<ConstantMatch> match() {
    matchBy([](const ModuleConstant &each) {
      return each.resource == elidedResource ? std::string() : each.resource;
    });
    matchBy([](const ModuleConstant &each) { return each.symbol; });
    matchBy([](const ModuleConstant &each) { return each.place; });

    std::map<Kind, std::pair<Numbers, Numbers>> kinds;
    Numbers earlier;
    Numbers later;
    for (size_t number = 0; number < after_.size(); ++number)
      if (!matches_[number].earlier)
        kinds[kindOf(after_[number])].second.push_back(later.emplace_back(number));
    // An inliner copies the constants of a callee that is still there.
    for (size_t number = 0; number < before_.size(); ++number)
      if (std::ranges::any_of(later, [&](size_t copy) {
            return before_[number].callers.contains(after_[copy].function);
          }))
        isOpen_[number] = true;
    for (size_t number = 0; number < before_.size(); ++number)
      if (const auto kind = kinds.find(kindOf(before_[number]));
          isOpen_[number] && kind != kinds.end())
        kind->second.first.push_back(earlier.emplace_back(number));

    keepsDefinitions_ = std::ranges::equal(
        earlier, later, [&](size_t a, size_t b) { return before_[a].type == after_[b].type; });
    // One kind may gain or lose a use, and the others still be in order.
    for (const auto &[kind, sides] : kinds)
      if (usesOf(before_, sides.first).size() != usesOf(after_, sides.second).size()) {
        std::erase_if(earlier, [&](size_t number) { return kindOf(before_[number]) == kind; });
        std::erase_if(later, [&](size_t number) { return kindOf(after_[number]) == kind; });
      }
    keepsKindsOfUses_ = std::ranges::equal(
        usesOf(before_, earlier), usesOf(after_, later), [&](const Use &a, const Use &b) {
          return kindOf(before_[a.constant]) == kindOf(after_[b.constant]);
        });
    for (const auto &[kind, sides] : kinds)
      matchByOrder(sides.first, sides.second);
    return std::move(matches_);
  }

private:
  /// For each later constant of one kind, the earlier one.
  using Mapping = std::map<size_t, size_t>;

  /// Those with equal keys match, in their order where several share one.
  template <typename KeyOf> void matchBy(const KeyOf &keyOf) {
    using Key = decltype(keyOf(before_[0]));
    std::map<std::pair<Key, Kind>, std::pair<Numbers, Numbers>> groups;
    for (size_t number = 0; number < before_.size(); ++number)
      groups[{keyOf(before_[number]), kindOf(before_[number])}].first.push_back(number);
    for (size_t number = 0; number < after_.size(); ++number)
      groups[{keyOf(after_[number]), kindOf(after_[number])}].second.push_back(number);
    for (const auto &[key, sides] : groups) {
      const auto &[earlier, later] = sides;
      if (key.first == Key() || (earlier.size() != 1 && earlier.size() != later.size()))
        continue;
      for (size_t i = 0; i < later.size(); ++i) {
        const size_t source = earlier[std::min(i, earlier.size() - 1)];
        if (!matches_[later[i]].earlier) {
          matches_[later[i]] = {source, !mayBeFolded(before_[source], after_[later[i]]) ||
                                            before_[source].type == after_[later[i]].type};
          isOpen_[source] = false;
        }
      }
    }
  }

  /// Empty where the uses do not pair up. A pass may copy a constant for each use.
  static Mapping pairUses(const std::vector<Use> &earlier, const std::vector<Use> &later) {
    Mapping mapping;
    for (size_t i = 0; earlier.size() == later.size() && i < later.size(); ++i)
      if (mapping.emplace(later[i].constant, earlier[i].constant).first->second !=
          earlier[i].constant)
        return {};
    return mapping;
  }

  /// No pass can make the first layer's weights those of the second.
  bool keepsDataFlow(const Mapping &mapping) const {
    for (const auto &[later, earlier] : mapping)
      for (const auto &[otherLater, otherEarlier] : mapping)
        if (follows(before_[earlier], otherEarlier) && follows(after_[otherLater], later))
          return false;
    return true;
  }

  bool keepsContexts(const Mapping &mapping) const {
    return std::ranges::all_of(mapping, [&](const auto &pair) {
      return std::ranges::equal(before_[pair.second].uses, after_[pair.first].uses, {},
                                &ConstantUse::context, &ConstantUse::context);
    });
  }

  void matchByOrder(const Numbers &earlier, const Numbers &later) {
    Mapping byDefinition;
    for (size_t i = 0; earlier.size() == later.size() && i < later.size(); ++i)
      byDefinition[later[i]] = earlier[i];
    const Mapping byUse = pairUses(usesInFlow(before_, earlier), usesInFlow(after_, later));

    const bool definitionsHold = keepsDefinitions_ && keepsDataFlow(byDefinition);
    const bool usesHold = !byUse.empty() && keepsContexts(byUse);
    const Mapping *certain = nullptr;
    if (byDefinition.size() == 1 || (definitionsHold && !usesHold))
      certain = &byDefinition;
    else if (usesHold ? !definitionsHold || !keepsContexts(byDefinition)
                      : keepsKindsOfUses_ && keepsDataFlow(byUse))
      certain = &byUse;

    const Mapping &likeliest = certain != nullptr ? *certain : byUse.empty() ? byDefinition : byUse;
    size_t previous = 0;
    for (const auto &[number, source] : likeliest) {
      const bool bothAgree =
          !byUse.empty() && byDefinition.contains(number) && byDefinition.at(number) == source;
      matches_[number] = {source,
                          (certain != nullptr || bothAgree) &&
                              !mayBeFolded(before_[source], after_[number]),
                          std::exchange(previous, source) > source};
    }
  }

  Constants before_;
  Constants after_;
  /// The earlier constants that are yet to be matched.
  std::vector<bool> isOpen_;
  std::vector<ConstantMatch> matches_;
  /// Of those that no name matches.
  bool keepsDefinitions_ = false;
  bool keepsKindsOfUses_ = false;
};

} // namespace

std::vector<ConstantMatch> matchConstants(Constants before, const std::vector<bool> &mayMatch,
                                          Constants after) {
  return Matcher(before, mayMatch, after).match();
}

} // namespace irscope
