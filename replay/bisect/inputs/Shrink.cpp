#include "replay/bisect/inputs/Shrink.h"

#include "replay/bisect/inputs/InputGenerator.h"

#include <algorithm>
#include <bit>
#include <set>

namespace irscope::bisection {
namespace {

/// A random array of no more elements is spelled out, so that they can become zeros.
constexpr size_t longestSpelledOut = 8;

uint64_t magnitudeOf(int64_t value) {
  return value < 0 ? -static_cast<uint64_t>(value) : value;
}

class Shrinker {
public:
  Shrinker(const InputSpace &space, TestInput input, const ShowsFault &showsFault)
      : space_(space), plain_(space.guess(1)), input_(std::move(input)), showsFault_(showsFault),
        seen_{space.keyOf(input_)} {}

  Result<TestInput> run() {
    // One step often opens the way for another.
    constexpr int roundCount = 2;
    for (int round = 0; round < roundCount; ++round) {
      for (const auto &[number, recipe] : plain_.recipes)
        TRY(restoreValues(number));
      TRY(attempt([&](TestInput &input) { input.seed = plain_.seed; }));
      TRY(shrinkGrid());
      TRY(shrinkSizes());
      for (const auto &[number, recipe] : plain_.recipes)
        if (space_.parameter(number).kind != ParameterKind::Scalar || isFloat(recipe.type))
          TRY(shrinkElements(number));
    }
    return input_;
  }

private:
  /// Keeps the change if the fault still shows, and says so.
  Result<bool> attempt(const std::function<void(TestInput &)> &change) {
    TestInput changed = input_;
    change(changed);
    if (isSpent_ || !seen_.insert(space_.keyOf(changed)).second)
      return false;
    const std::optional<bool> shows = TRY(showsFault_(changed));
    isSpent_ = !shows;
    if (shows == true)
      input_ = std::move(changed);
    return shows == true;
  }

  Result<void> restoreValues(size_t number) {
    const ArrayRecipe &plain = plain_.recipes.at(number);
    if (!plain.isRandom() || space_.parameter(number).kind == ParameterKind::Scalar ||
        zeroed_.contains(number))
      return {};
    TRY(attempt([&](TestInput &input) { input.recipes.at(number).exceptions.clear(); }));
    TRY(attempt([&](TestInput &input) { input.recipes.at(number).values = plain.values; }));
    return {};
  }

  Result<void> shrinkGrid() {
    for (size_t axis = 0; axis < space_.openLaunch().gridRank; ++axis)
      for (const uint32_t size : {1, 2})
        if (size < (*input_.launch.grid)[axis])
          TRY(attempt([&](TestInput &input) { (*input.launch.grid)[axis] = size; }));
    return {};
  }

  /// Equal sizes may have to stay so, and go first.
  Result<void> shrinkSizes() {
    const std::vector<SizeSlot> slots = sizeSlotsOf(space_, input_);
    std::map<int64_t, std::vector<SizeSlot>> bySize;
    for (const SizeSlot &slot : slots)
      bySize[sizeAt(input_, slot)].push_back(slot);
    for (const auto &[size, equal] : bySize)
      if (equal.size() > 1)
        TRY(shrinkTogether(equal));
    for (const SizeSlot &slot : slots)
      TRY(shrinkTogether({slot}));
    return {};
  }

  Result<void> shrinkTogether(const std::vector<SizeSlot> &slots) {
    return shrinkNumber([&] { return sizeAt(input_, slots.front()); },
                        [&](TestInput &input, int64_t size) {
                          for (const SizeSlot &slot : slots)
                            setSize(space_, input, slot, size);
                        });
  }

  /// Tries the least numbers, then powers of two, and then halves the rest of the way.
  Result<void> shrinkNumber(const std::function<int64_t()> &get,
                            const std::function<void(TestInput &, int64_t)> &set) {
    const auto tryValue = [&](int64_t value) -> Result<bool> {
      if (magnitudeOf(value) >= magnitudeOf(get()) &&
          !(get() < 0 && value > 0 && magnitudeOf(value) == magnitudeOf(get())))
        return false;
      return attempt([&](TestInput &input) { set(input, value); });
    };
    for (const int64_t value : {0, 1, 2, -1, 3})
      if (TRY(tryValue(value)))
        return {};
    for (int exponent = 2; exponent < 63; ++exponent)
      if (TRY(tryValue(int64_t{1} << exponent)) && exponent > 8)
        return {};
    for (uint64_t step = std::bit_floor(magnitudeOf(get())) / 2; step > 0; step /= 2)
      TRY(tryValue(get() + (static_cast<int64_t>(step) * (get() < 0 ? 1 : -1))));
    return {};
  }

  Result<void> shrinkElements(size_t number) {
    const auto current = [&]() -> const ArrayRecipe & { return input_.recipes.at(number); };
    const auto tryList = [&](const ElementList &list) {
      return attempt([&](TestInput &input) { input.recipes.at(number).values = list; });
    };
    const size_t count = *byteCount(current().shape, current().type) / sizeInBytes(current().type);
    // Random values are plain enough, unless they take a seed of their own and are few.
    if (current().isRandom() &&
        (count == 0 || count > longestSpelledOut || input_.seed == plain_.seed))
      return {};
    zeroed_.insert(number);
    const Array array = makeArray(
        {current().type, {static_cast<int64_t>(std::min<size_t>(count, 64))}, current().values},
        input_.seed, number);
    const auto *listed = std::get_if<ElementList>(&current().values);
    ElementList list(listed != nullptr      ? std::min(listed->size(), array.elementCount())
                     : current().isRandom() ? count
                                            : 0);
    if (list.empty())
      return {};
    for (size_t i = 0; i < list.size(); ++i)
      list[i] = array.bitsAt(i);
    if (list.size() == 1 && list[0] == 0)
      return {};
    for (const uint64_t bits : {uint64_t{0}, isFloat(array.type) ? floatBits(array.type, 1) : 1})
      if (list == ElementList{bits} || TRY(tryList({bits})))
        return {};
    for (const uint64_t bits : list)
      if (TRY(tryList({bits})))
        return {};
    TRY(tryList(list));
    for (uint64_t &bits : list)
      if (const uint64_t old = std::exchange(bits, 0); old != 0 && !TRY(tryList(list)))
        bits = old;
    return {};
  }

  const InputSpace &space_;
  const TestInput plain_;
  TestInput input_;
  const ShowsFault &showsFault_;
  std::set<std::string> seen_;
  /// The arguments whose elements have been shrunk, which are not to become random again.
  std::set<size_t> zeroed_;
  bool isSpent_ = false;
};

} // namespace

Result<TestInput> shrink(const InputSpace &space, TestInput input, const ShowsFault &showsFault) {
  return Shrinker(space, std::move(input), showsFault).run();
}

} // namespace irscope::bisection
