#pragma once

#include "replay/bisect/Bisect.h"

namespace irscope {

/// The options of a bisection, as the user typed them.
struct BisectSettings {
  /// Each is `OUTPUT=@FILE`.
  std::vector<std::string> expected;
  /// An empty text leaves its limit unset.
  std::string absolute;
  std::string relative;
  std::string ulps;
  std::string searchSeconds;
  std::string jobs;
  /// See BisectRequest for these four.
  bool all = false;
  bool byTime = false;
  std::optional<int> from;
  std::optional<int> to;
  bool noCache = false;
  bool noOperation = false;
};

/// Reads the files of expected values. Fails with BadInput, naming the option.
Result<BisectRequest> bisectRequestOf(ReplayRequest replay, const BisectSettings &settings);

} // namespace irscope
