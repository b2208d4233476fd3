#pragma once

#include "core/Result.h"
#include "core/store/Stage.h"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace irscope {

/// A trace opened for reading. Text is loaded on demand. Any thread may use it at any time.
class Trace {
public:
  /// Fails with BadInput on a file that is no trace, is damaged or comes from a newer release.
  static Result<std::shared_ptr<const Trace>> open(const std::filesystem::path &path);

  /// The log's name, as it was given to ingest.
  const std::string &sourceName() const;

  /// In order: stage N is at N - 1.
  const std::vector<Stage> &stages() const;
  /// Fails with a message that gives the valid numbers.
  Result<Stage> stage(int index) const;

  Result<std::vector<Diagnostic>> diagnostics() const;
};

} // namespace irscope
