#include "replay/bundle/PtxVersion.h"

namespace irscope {

std::optional<std::string> restatedForPtxas(std::string_view ptx, std::string_view complaints) {
  const auto numberAfter = [&](std::string_view words) {
    const size_t start = complaints.find(words);
    const std::string_view rest =
        start == std::string_view::npos ? "" : complaints.substr(start + words.size());
    return std::string(rest.substr(0, rest.find_first_not_of("0123456789.")));
  };
  const std::string stated = numberAfter("Unsupported .version ");
  const std::string known = numberAfter("current version is '");
  const size_t place = ptx.find(stated, ptx.find(".version"));
  if (stated.empty() || known.empty() || stated == known || place == std::string_view::npos)
    return std::nullopt;
  return std::string(ptx).replace(place, stated.size(), known);
}

} // namespace irscope
