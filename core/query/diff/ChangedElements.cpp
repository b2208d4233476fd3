#include "core/query/diff/ChangedElements.h"

#include "core/ir/Token.h"
#include "core/support/Text.h"

#include <algorithm>

namespace irscope {
namespace {

/// What stands between the commas of a list, taken from either end.
struct List {
  std::string_view rest;

  std::string_view front() const { return trim(rest.substr(0, rest.find(','))); }
  std::string_view back() const { return trim(rest.substr(rest.rfind(',') + 1)); }
  void popFront() { rest.remove_prefix(std::min(rest.find(','), rest.size() - 1) + 1); }
  void popBack() {
    const size_t comma = rest.rfind(',');
    rest = rest.substr(0, comma == std::string_view::npos ? 0 : comma);
  }
};

/// Both drop the elements that are the same byte for byte, which is quicker than one by one.
void dropSameStart(List &a, List &b) {
  const size_t same = std::ranges::mismatch(a.rest, b.rest).in1 - a.rest.begin();
  const size_t dropped = a.rest.substr(0, same).rfind(',') + 1;
  a.rest.remove_prefix(dropped);
  b.rest.remove_prefix(dropped);
}

void dropSameEnd(List &a, List &b) {
  const auto differs =
      std::mismatch(a.rest.rbegin(), a.rest.rend(), b.rest.rbegin(), b.rest.rend());
  const size_t dropped = a.rest.end() - std::find(differs.first.base(), a.rest.end(), ',');
  a.rest.remove_suffix(dropped);
  b.rest.remove_suffix(dropped);
}

/// Leaves out the brackets that a nested list's element has on both sides.
std::string_view withoutSharedBrackets(std::string_view own, std::string_view other) {
  for (const std::string_view bracket : {"[", "("})
    while (own.starts_with(bracket) && takePrefix(other, bracket))
      own.remove_prefix(1);
  for (const std::string_view bracket : {"]", ")"})
    while (own.ends_with(bracket) && takeSuffix(other, bracket))
      own.remove_suffix(1);
  return own;
}

} // namespace

std::vector<ByteRange> changedElements(std::string_view own, std::string_view other) {
  List a{own};
  List b{other};
  const auto bothGoOn = [&] { return !a.rest.empty() && !b.rest.empty(); };
  dropSameStart(a, b);
  for (; bothGoOn() && a.front() == b.front(); b.popFront())
    a.popFront();
  dropSameEnd(a, b);
  for (; bothGoOn() && a.back() == b.back(); b.popBack())
    a.popBack();

  std::vector<ByteRange> changed;
  const auto add = [&](std::string_view part) {
    if (!part.empty())
      changed.push_back({offsetIn(own, part), offsetIn(own, part) + part.size()});
  };
  if (std::ranges::count(a.rest, ',') == std::ranges::count(b.rest, ','))
    for (; bothGoOn() && changed.size() < maxMarkedElements; a.popFront(), b.popFront())
      if (a.front() != b.front())
        add(withoutSharedBrackets(a.front(), b.front()));
  add(trim(a.rest));
  return changed;
}

} // namespace irscope
