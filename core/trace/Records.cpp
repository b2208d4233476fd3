#include "core/trace/Records.h"

#include <algorithm>

namespace irscope {

void forEachUnit(const UnitPtr &unit, UnitPath path,
                 const std::function<void(const UnitPtr &, const UnitPath &)> &visit) {
  visit(unit, path);
  path.push_back(0);
  for (const UnitPtr &child : unit->children) {
    forEachUnit(child, path, visit);
    ++path.back();
  }
}

bool covers(const UnitPath &outer, const UnitPath &inner) {
  return outer.size() <= inner.size() && std::equal(outer.begin(), outer.end(), inner.begin());
}

} // namespace irscope
