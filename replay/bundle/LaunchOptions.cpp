#include "replay/bundle/LaunchOptions.h"

#include "replay/bundle/Numbers.h"

namespace irscope {
namespace {

Result<std::optional<Dim3>> parseSizes(std::string_view option, std::string_view text) {
  if (text.empty())
    return std::nullopt;
  Dim3 sizes{1, 1, 1};
  std::string_view rest = text;
  for (uint32_t &size : sizes) {
    const size_t comma = rest.find(',');
    size = parseNumber<uint32_t>(rest.substr(0, comma)).value_or(0);
    if (size == 0)
      break;
    if (comma == std::string_view::npos)
      return sizes;
    rest.remove_prefix(comma + 1);
  }
  return fail(ErrorKind::BadInput, "{} {}: expected one to three sizes above 0, as in 64 or 8,8,2",
              option, text);
}

} // namespace

Result<LaunchOptions> parseLaunchOptions(std::string_view grid, std::string_view block,
                                         std::string_view sharedBytes) {
  const LaunchOptions launch{TRY(parseSizes("--grid", grid)), TRY(parseSizes("--block", block)),
                             parseNumber<uint32_t>(sharedBytes)};
  if (!sharedBytes.empty() && !launch.sharedBytes)
    return fail(ErrorKind::BadInput, "--shared-bytes {}: expected a number of bytes", sharedBytes);
  return launch;
}

std::string formatDim3(const Dim3 &sizes) {
  return fmt::format("{},{},{}", sizes[0], sizes[1], sizes[2]);
}

} // namespace irscope
