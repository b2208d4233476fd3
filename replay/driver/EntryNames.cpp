#include "replay/driver/EntryNames.h"

#include <algorithm>

namespace irscope {

std::string plainestNameOf(const std::string &entry, const std::vector<std::string> &entries) {
  std::string name = withoutTemplateArguments(sourceNameOf(entry));
  name.erase(0, name.find_last_of(": ") + 1);
  const auto sameNamed = std::ranges::count_if(
      entries, [&](const std::string &each) { return each == name || hasSourceName(each, name); });
  return hasSourceName(entry, name) && sameNamed == 1 ? name : entry;
}

} // namespace irscope
