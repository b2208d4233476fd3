#include "parser/infer/Wrappers.h"

#include "core/support/Text.h"

namespace irscope {

WrapperTable::WrapperTable(std::string_view extra) {
  for (const Producer &producer : producers())
    for (const auto &[pass, kind] : producer.wrappers)
      kinds_.emplace(pass, kind);
  for (const std::string_view line : splitLines(extra))
    if (const std::string_view name = trim(line.substr(0, line.find('#'))); !name.empty())
      kinds_.emplace(name, WrapperKind::Any);
}

std::optional<WrapperKind> WrapperTable::find(std::string_view pass,
                                              std::string_view argument) const {
  for (const std::string_view name : {pass, argument})
    if (const auto found = kinds_.find(name); found != kinds_.end())
      return found->second;
  return std::nullopt;
}

} // namespace irscope
