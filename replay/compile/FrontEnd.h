#pragma once

#include "core/support/Result.h"
#include "replay/bundle/Bundle.h"
#include "replay/bundle/KeptCalls.h"
#include "replay/bundle/LaunchOptions.h"
#include "replay/compile/LaunchConvention.h"

#include <string>
#include <string_view>
#include <vector>

namespace irscope {

struct CompileOptions {
  /// From the earliest stage that shows the entry.
  Signature signature;
  /// `sm_80`; empty for the lowest that the stage and the toolkit allow.
  std::string architecture;
  LaunchOptions launch;
  Instrumentation instrumentation = Instrumentation::None;
  /// States what the stage does not, such as its target: another stage of the same compile, or the
  /// producer's own account of the launch. It picks the front end. Mostly empty.
  std::string context;
  LaunchConvention convention;
  /// A program keeps what it gives its dispatches; see KeptCalls.
  bool keepsCalls = false;
};

/// Turns one producer's stages into bundles. `stage` is always the text of a whole module. What
/// cannot be done fails with Unsupported and names the first operation in the way.
struct FrontEnd {
  /// Whether the stage is this producer's. Looks at tokens only.
  bool (*recognizes)(std::string_view stage);
  /// The functions, kernels or dispatches that a replay could start from.
  Result<std::vector<Signature>> (*findEntries)(std::string_view stage);
  Result<Bundle> (*compile)(std::string_view stage, const CompileOptions &options);
  /// Those entries, and the ones that run only when asked for by name, such as callees and launched
  /// kernels. Null where there are none of that kind.
  Result<std::vector<Signature>> (*findAllEntries)(std::string_view stage) = nullptr;
  /// The outside programs, files and folders whose contents decide what it compiles; cached bundles
  /// are dropped when one changes. An item that is no path counts by its text. Null for none.
  std::vector<std::string> (*findDependencies)() = nullptr;

  /// Null where programs have no dispatches. It reads only the call's callee and scalars.
  Result<CallLayout> (*layOut)(std::string_view stage, const KeptCall &call) = nullptr;
};

/// A function or kernel that is an entry if a replay can call it.
struct Candidate {
  std::string entry;
  Result<Signature> signature;
};

/// Lists a candidate that failed with its `refusal`. Where all did, gives the first one's error.
Result<std::vector<Signature>> signaturesOf(const std::vector<Candidate> &candidates);

/// An empty bundle for an entry that is host code, and so has no use for launch options.
Bundle startHostBundle(const CompileOptions &options);

} // namespace irscope
