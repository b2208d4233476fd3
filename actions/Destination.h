#pragma once

#include "core/support/Result.h"

#include <filesystem>
#include <string_view>
#include <vector>

namespace irscope {

/// Where an action writes. It writes all its files or none, and never over an input.
struct Destination {
  /// A file or a folder.
  std::filesystem::path path;
  /// The files and folders that the caller reads.
  std::vector<std::filesystem::path> inputs;
};

/// Fails with BadInput where a write would be refused, so that long work need not start.
Result<void> checkDestination(const Destination &destination);

/// For an answer that is a text.
Result<void> saveText(const Destination &destination, std::string_view text);

} // namespace irscope
