#include "replay/driver/EntryNames.h"

#include "core/Text.h"
#include "core/ir/Demangle.h"

#include <algorithm>
#include <array>

namespace irscope {
namespace {

std::string withoutTemplateArguments(const std::string &name) {
  return name.substr(0, name.find('<'));
}

} // namespace

std::string sourceNameOf(const std::string &entry) {
  const std::string demangled = demangle(entry);
  if (demangled == entry)
    return entry;
  std::string_view name = std::string_view(demangled).substr(0, demangled.rfind('('));
  takePrefix(name, "void ");
  return std::string(name);
}

bool hasSourceName(const std::string &entry, const std::string &name) {
  const std::string full = ' ' + sourceNameOf(entry);
  return entry.starts_with("_Z") &&
         std::ranges::any_of(std::array{full, withoutTemplateArguments(full)}, [&](auto &form) {
           return form.ends_with(' ' + name) || form.ends_with("::" + name);
         });
}

std::string plainestNameOf(const std::string &entry, const std::vector<std::string> &entries) {
  std::string name = withoutTemplateArguments(sourceNameOf(entry));
  name.erase(0, name.find_last_of(": ") + 1);
  const auto namesakes = std::ranges::count_if(
      entries, [&](const std::string &each) { return each == name || hasSourceName(each, name); });
  return hasSourceName(entry, name) && namesakes == 1 ? name : entry;
}

} // namespace irscope
