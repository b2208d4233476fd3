#include "replay/bisect/inputs/InputGenerator.h"

#include <algorithm>
#include <array>

namespace irscope::bisection {
namespace {

/// Of one array with dynamic sizes.
constexpr size_t greatestBytes = size_t{4} << 20;

/// In the order of ValueKind.
constexpr std::array<uint64_t, valueKindCount> kindWeights{6, 5, 3, 3, 1, 3};

} // namespace

std::vector<SizeSlot> sizeSlotsOf(const InputSpace &space, const TestInput &input) {
  std::vector<SizeSlot> slots;
  for (const auto &[number, recipe] : input.recipes) {
    if (space.parameter(number).kind == ParameterKind::Scalar && !isFloat(recipe.type) &&
        recipe.type != ElementType::I1)
      slots.push_back({number});
    for (const size_t dimension : space.dynamicDimensionsOf(number))
      slots.push_back({number, dimension});
  }
  return slots;
}

int64_t sizeAt(const TestInput &input, const SizeSlot &slot) {
  const ArrayRecipe &recipe = input.recipes.at(slot.argument);
  return slot.dimension ? recipe.shape[*slot.dimension] : integerOf(recipe);
}

void setSize(const InputSpace &space, TestInput &input, const SizeSlot &slot, int64_t size) {
  ArrayRecipe &recipe = input.recipes.at(slot.argument);
  if (!slot.dimension) {
    recipe = space.scalar(slot.argument, size);
    return;
  }
  std::vector<int64_t> shape = recipe.shape;
  shape[*slot.dimension] = size;
  shape = space.fitShape(slot.argument, std::move(shape));
  if (byteCount(shape, recipe.type).value_or(SIZE_MAX) <= greatestBytes)
    recipe.shape = std::move(shape);
}

std::vector<int64_t> dimensionsOf(const InputSpace &space, const TestInput &input) {
  std::vector<int64_t> sizes;
  for (const Parameter &parameter : space.signature().arguments)
    sizes.insert(sizes.end(), parameter.shape.begin(), parameter.shape.end());
  for (const SizeSlot &slot : sizeSlotsOf(space, input))
    if (slot.dimension)
      sizes.push_back(sizeAt(input, slot));
  std::erase_if(sizes, [](int64_t size) { return size <= 0; });
  return sizes;
}

ArrayRecipe indicesBelow(const ArrayRecipe &array, int64_t size) {
  const uint64_t greatest = array.type == ElementType::I1 ? 1 : maskOf(array.type) / 2;
  return {array.type, array.shape, IntegerRange{0, std::min<uint64_t>(size - 1, greatest)}};
}

InputGenerator::InputGenerator(const InputSpace &space, IrConstants constants)
    : space_(space), picker_(std::move(constants), space.firstSeed()) {}

TestInput InputGenerator::reseed(TestInput parent) {
  if (!space_.keepsSeed())
    parent.seed = space_.firstSeed() + ++seedCount_;
  return parent;
}

Mutant InputGenerator::vary(TestInput parent) {
  Mutant mutant{reseed(std::move(parent))};
  TestInput &input = mutant.input;
  const bool hasShapes = std::ranges::any_of(input.recipes, [&](const auto &each) {
    return space_.parameter(each.first).kind == ParameterKind::Pointer ||
           !space_.dynamicDimensionsOf(each.first).empty();
  });
  const bool resizes = hasShapes && space_.launch() == nullptr && picker_.oneIn(2);
  if (resizes)
    resize(input);
  if (picker_.oneIn(4))
    relaunch(input);
  if (input.recipes.empty() || (resizes && picker_.oneIn(2)))
    return mutant;
  // One argument, about half of them, or all.
  const uint64_t chosen = picker_.below(input.recipes.size());
  const uint64_t breadth = picker_.below(3);
  for (uint64_t position = 0; const auto &each : input.recipes)
    if (position++ == chosen || breadth == 2 || (breadth == 1 && picker_.oneIn(2)))
      varyValues(mutant, each.first);
  return mutant;
}

ValueKind InputGenerator::kindFor(size_t argument) {
  std::vector<ValueKind> lots;
  for (size_t index = 0; index < valueKindCount; ++index) {
    const auto kind = static_cast<ValueKind>(index);
    const auto [tried, usable] = tallies_[{argument, kind}];
    const uint64_t count =
        8 * kindWeights[index] * (usable + 1) * (usable + 1) / ((tried + 1) * (tried + 1));
    lots.insert(lots.end(), std::max<uint64_t>(count, 1), kind);
  }
  return picker_.among(lots);
}

void InputGenerator::varyValues(Mutant &mutant, size_t argument) {
  std::map<size_t, ArrayRecipe> &recipes = mutant.input.recipes;
  ArrayRecipe &recipe = recipes.at(argument);
  if (isFloat(recipe.type) && space_.keepsFloats())
    return;
  const bool isScalar = space_.parameter(argument).kind == ParameterKind::Scalar;
  // Equal values are where `<` and `<=` part.
  const auto &[otherNumber, other] =
      *std::next(recipes.begin(), static_cast<ptrdiff_t>(picker_.below(recipes.size())));
  if (otherNumber != argument && other.type == recipe.type && picker_.oneIn(4)) {
    const Array first = makeArray({other.type, {}, other.values}, mutant.input.seed, otherNumber);
    const uint64_t step = isFloat(recipe.type) ? 0 : picker_.among(std::array{0, 0, 1, -1});
    recipe = isScalar ? space_.scalar(argument, first.bitsAt(0) + step)
                      : ArrayRecipe{recipe.type, recipe.shape, other.values};
    return;
  }
  if (!isScalar && !isFloat(recipe.type) && picker_.oneIn(8)) {
    const std::vector<int64_t> sizes = dimensionsOf(space_, mutant.input);
    recipe = indicesBelow(recipe, sizes.empty() ? picker_.size() + 1 : picker_.among(sizes));
    return;
  }
  const ValueKind kind = kindFor(argument);
  recipe = isScalar ? space_.scalar(argument, picker_.element(recipe.type, kind))
                    : picker_.elements(recipe, kind);
  mutant.changes.emplace_back(argument, kind);
}

/// Sizes that are equal may have to be, so they change together, or else a few of them do.
void InputGenerator::resize(TestInput &input) {
  std::vector<SizeSlot> slots = sizeSlotsOf(space_, input);
  if (slots.empty())
    return;
  const int64_t old = sizeAt(input, picker_.among(slots));
  std::erase_if(slots, [&](const SizeSlot &slot) { return sizeAt(input, slot) != old; });
  if (picker_.oneIn(2))
    for (const size_t kept = 1 + picker_.below(3); slots.size() > kept;)
      slots.erase(slots.begin() + static_cast<ptrdiff_t>(picker_.below(slots.size())));
  const std::vector<int64_t> stated = dimensionsOf(space_, input);
  const int64_t size = !stated.empty() && picker_.oneIn(4) ? picker_.among(stated) : picker_.size();
  for (const SizeSlot &slot : slots)
    setSize(space_, input, slot, size);
}

void InputGenerator::relaunch(TestInput &input) {
  const OpenLaunch &open = space_.openLaunch();
  if (open.gridRank > 0)
    (*input.launch.grid)[picker_.below(open.gridRank)] =
        picker_.among(std::array{1, 1, 2, 3, 4, 5, 9});
  if (open.blockRank == 1 && picker_.oneIn(2))
    input.launch.block = Dim3{uint32_t{32} << picker_.below(4), 1, 1};
}

void InputGenerator::learn(const Mutant &mutant, bool wasUsable) {
  // Among many changes, any one may be why an input is of no use.
  if (!wasUsable && mutant.changes.size() > 2)
    return;
  for (const auto &change : mutant.changes) {
    ++tallies_[change].tried;
    tallies_[change].usable += wasUsable ? 1 : 0;
  }
}

} // namespace irscope::bisection
