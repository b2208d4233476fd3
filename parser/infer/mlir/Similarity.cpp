#include "parser/infer/mlir/Similarity.h"

#include "core/ir/mlir/MlirCanonical.h"
#include "core/support/Hash.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

constexpr size_t cachedProfiles = 512;

void collectNames(const std::vector<Operation> &operations,
                  std::multiset<std::string_view> &names) {
  for (const Operation &op : operations) {
    const std::string_view name = op.name.substr(op.name.rfind('.') + 1);
    if (name != "module" && name != "yield" && !name.ends_with("terminator") && name != "reduce")
      names.insert(name);
    for (const Region &region : op.regions)
      collectNames(region.operations, names);
  }
}

} // namespace

Result<Similarity::Profile> Similarity::profileOf(const PrintedUnit &printed) {
  const Unit &unit = *printed.unit;
  const uint64_t key =
      mixHash(unit.id, unit.has(Unit::UsesAliases)
                           ? mixHash(printed.margins.prologue, printed.margins.epilogue)
                           : 0);
  if (const auto found = profiles_.find(key); unit.id != 0 && found != profiles_.end())
    return found->second;

  const std::string text = TRY(pieces_.read(unit));
  const auto definitions = TRY(MarginDefinitions::read(pieces_, printed.margins));
  std::vector<uint64_t> pairs;
  // Text past a limit resembles nothing; its verdict will say why.
  const Result<Outline> outline = outlineMlir(text);
  uint64_t previous = 0;
  for (const Atom &atom :
       outline ? canonicalAtoms(*outline, definitions->get()).value_or(std::vector<Atom>())
               : std::vector<Atom>())
    pairs.push_back(mixHash(std::exchange(previous, atom.hash), atom.hash));
  std::ranges::sort(pairs);
  if (profiles_.size() == cachedProfiles)
    profiles_.clear();
  return profiles_[key] = std::make_shared<const std::vector<uint64_t>>(std::move(pairs));
}

Result<double> Similarity::between(const PrintedUnit &a, const PrintedUnit &b) {
  const Profile first = TRY(profileOf(a));
  const Profile second = TRY(profileOf(b));
  std::vector<uint64_t> common;
  std::ranges::set_intersection(*first, *second, std::back_inserter(common));
  return common.empty() ? 0.0 : 2.0 * common.size() / (first->size() + second->size());
}

Result<bool> haveSameOperations(std::string_view a, std::string_view b) {
  std::multiset<std::string_view> inA;
  std::multiset<std::string_view> inB;
  collectNames(TRY(outlineMlir(a)).operations, inA);
  collectNames(TRY(outlineMlir(b)).operations, inB);
  return inA == inB;
}

} // namespace irscope
