#include "actions/replay/BisectOptions.h"

#include "core/support/UserFolders.h"
#include "replay/bundle/Numbers.h"
#include "replay/driver/Arguments.h"

#include <algorithm>

namespace irscope {
namespace {

/// None where the option was not given.
template <typename T>
Result<std::optional<T>> parseLimit(std::string_view option, const std::string &text) {
  const std::optional<T> limit = parseNumber<T>(text);
  if (!text.empty() && !(limit >= 0))
    return fail(ErrorKind::BadInput, "{} {}: expected a {}number from 0 up", option, text,
                std::is_integral_v<T> ? "whole " : "");
  return limit;
}

Result<std::vector<Output>> loadExpected(const std::vector<std::string> &options) {
  std::vector<Output> expected;
  for (const std::string &option : options) {
    const size_t split = option.find("=@");
    if (split == std::string::npos)
      return fail(ErrorKind::BadInput,
                  "--expect {}: expected OUTPUT=@FILE, as in result0=@want.npy or arg1=@want.npy",
                  option);
    const std::string name = option.substr(0, split);
    if (std::ranges::count(expected, name, &Output::name) > 0)
      return fail(ErrorKind::BadInput, "--expect gives {} twice", name);
    Result<Array> value = loadArray(option.substr(split + 2));
    if (!value)
      return fail(ErrorKind::BadInput, "--expect {}: {}", option, value.error().message);
    expected.push_back({name, std::move(*value)});
  }
  return expected;
}

} // namespace

Result<BisectRequest> bisectRequestOf(ReplayRequest replay, const BisectSettings &settings) {
  BisectRequest request{.replay = std::move(replay),
                        .all = settings.all,
                        .byTime = settings.byTime,
                        .namesOperation = !settings.noOperation,
                        .from = settings.from,
                        .to = settings.to};
  request.expected = TRY(loadExpected(settings.expected));
  request.tolerance = {TRY(parseLimit<double>("--atol", settings.absolute)),
                       TRY(parseLimit<double>("--rtol", settings.relative)),
                       TRY(parseLimit<uint64_t>("--ulps", settings.ulps))};
  request.searchSeconds = TRY(parseLimit<double>("--search-time", settings.searchSeconds))
                              .value_or(request.searchSeconds);
  constexpr size_t jobLimit = 256;
  request.jobs = parseNumber<size_t>(settings.jobs).value_or(0);
  if (!settings.jobs.empty() && (request.jobs == 0 || request.jobs > jobLimit))
    return fail(ErrorKind::BadInput, "--jobs {}: expected a number from 1 to {}", settings.jobs,
                jobLimit);
  if (!settings.noCache)
    request.cacheFolder = cacheFolder() / "replays";
  return request;
}

} // namespace irscope
