#pragma once

#include "core/Result.h"
#include "replay/bundle/Bundle.h"

#include <string>
#include <string_view>
#include <vector>

namespace irscope {

struct CompileOptions {
  /// From the earliest stage that shows the entry.
  Signature signature;
  /// `sm_80`; empty for the lowest that the stage and the toolkit allow.
  std::string architecture;
};

/// Turns one producer's stages into bundles. `stage` is always the text of a whole module. What
/// cannot be done fails with Unsupported and names the first operation in the way.
struct FrontEnd {
  /// Whether the stage is this producer's. Looks at tokens only.
  bool (*recognizes)(std::string_view stage);
  /// The functions, kernels or dispatches that a replay could start from.
  Result<std::vector<Signature>> (*findEntries)(std::string_view stage);
  Result<Bundle> (*compile)(std::string_view stage, const CompileOptions &options);
};

} // namespace irscope
