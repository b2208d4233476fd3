#include "replay/compile/FrontEnd.h"

namespace irscope {

Result<std::vector<Signature>> signaturesOf(const std::vector<Candidate> &candidates) {
  std::vector<Signature> signatures;
  bool anyUsable = candidates.empty();
  for (const auto &[entry, signature] : candidates) {
    signatures.push_back(
        signature ? *signature : Signature{.entry = entry, .refusal = signature.error().message});
    anyUsable |= signatures.back().refusal.empty();
  }
  if (!anyUsable)
    return fail(ErrorKind::Unsupported, "{}", signatures.front().refusal);
  return signatures;
}

Bundle startHostBundle(const CompileOptions &options) {
  Bundle bundle{.signature = options.signature, .instrumentation = options.instrumentation};
  if (options.launch.grid || options.launch.block || options.launch.sharedBytes)
    bundle.warnings.push_back(
        fmt::format("--grid, --block and --shared-bytes are ignored: @{} is no bare kernel",
                    options.signature.entry));
  return bundle;
}

} // namespace irscope
