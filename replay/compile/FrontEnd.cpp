#include "replay/compile/FrontEnd.h"

namespace irscope {

Result<std::vector<Signature>> usableSignatures(const std::vector<Result<Signature>> &candidates) {
  std::vector<Signature> usable;
  for (const Result<Signature> &candidate : candidates)
    if (candidate)
      usable.push_back(*candidate);
  if (usable.empty() && !candidates.empty())
    return tl::unexpected(candidates.front().error());
  return usable;
}

Bundle startHostBundle(const CompileOptions &options) {
  Bundle bundle{.signature = options.signature};
  if (options.launch.grid || options.launch.block || options.launch.sharedBytes)
    bundle.warnings.push_back(
        fmt::format("--grid, --block and --shared-bytes are ignored: @{} is no bare kernel",
                    options.signature.entry));
  return bundle;
}

} // namespace irscope
