#pragma once

#include "core/support/Result.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irscope::iree {

/// What `iree-opt` is to do with a module. With no pipeline it only reprints it.
struct OptJob {
  /// The passes within `builtin.module(...)`.
  std::string pipeline;
  /// Operations of the transform dialect that run before those, on the module `%root` of type
  /// `!op`.
  std::string script;
};

/// The user's `iree-opt`: the one that IREE_OPT names, the one beside the `iree-compile` that was
/// last recorded, the one on PATH, or the one beside the `iree-compile` there.
std::optional<std::string> findIreeOpt();

/// The files that hold its code.
std::vector<std::string> filesOfIreeOpt();

/// Gives the module without aliases, locations and resources, and notes each pass of the pipeline
/// as used. Fails with Unsupported where the program refuses the module or crashes on it.
Result<std::string> runIreeOpt(const std::string &program, std::string_view module,
                               const OptJob &job);

} // namespace irscope::iree
