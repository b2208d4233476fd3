#include "replay/bundle/ArraySpread.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace irscope {
namespace {

/// A few runs show only part of the spread.
constexpr double margin = 4;

double distanceAt(const Array &a, const Array &b, size_t position) {
  if (a.bitsAt(position) == b.bitsAt(position) ||
      (std::isnan(a.at(position)) && std::isnan(b.at(position))))
    return 0;
  const double distance = std::abs(a.at(position) - b.at(position));
  // A double cannot tell all 64-bit integers apart, nor a subtraction the two zeros.
  return std::isnan(distance) ? HUGE_VAL : std::max(distance, isFloat(a.type) ? DBL_MIN : 1.0);
}

/// The median of the elements that move. It stands in for one that moved little by chance.
double usualOf(std::vector<double> moves) {
  const size_t count = moves.size();
  std::erase_if(moves, [](double move) { return move == 0 || std::isinf(move); });
  if (moves.size() * 2 < count || moves.empty())
    return 0;
  const auto middle = moves.begin() + static_cast<ptrdiff_t>(moves.size() / 2);
  std::ranges::nth_element(moves, middle);
  return *middle;
}

/// Null unless it has that name, type and shape.
const Array *counterpartOf(const Output &output, std::span<const Output> among) {
  const auto found = std::ranges::find(among, output.name, &Output::name);
  return found != among.end() && found->value.type == output.value.type &&
                 found->value.shape == output.value.shape
             ? &found->value
             : nullptr;
}

} // namespace

void ArraySpread::add(std::span<const Output> plain, std::span<const Output> moved) {
  for (const Output &output : plain) {
    const Array *other = counterpartOf(output, moved);
    if (other == nullptr || output.value == *other)
      continue;
    std::vector<double> &moves = byOutput_[output.name];
    moves.resize(other->elementCount());
    for (size_t i = 0; i < moves.size(); ++i)
      moves[i] = std::max(moves[i], distanceAt(output.value, *other, i));
  }
}

void ArraySpread::excuse(std::span<const Output> expected, std::span<Output> actual) const {
  for (Output &output : actual) {
    Array &value = output.value;
    const Array *wanted = counterpartOf(output, expected);
    const auto found = byOutput_.find(output.name);
    if (wanted == nullptr || found == byOutput_.end() ||
        found->second.size() != value.elementCount())
      continue;
    const std::vector<double> &moves = found->second;
    const double usual = isFloat(value.type) ? usualOf(moves) : 0;
    for (size_t i = 0; i < moves.size(); ++i)
      if (distanceAt(*wanted, value, i) <= margin * std::max(moves[i], usual))
        value.setBits(i, wanted->bitsAt(i));
  }
}

} // namespace irscope
