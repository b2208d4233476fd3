#pragma once

#include "core/support/Result.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// Raised whenever an older release would misread the bytes. See docs/internals/bundle-format.md.
inline constexpr uint32_t bundleFormatVersion = 2;

/// The framing that bundles, jobs and outcomes share. It owns none of its bytes.
struct Container {
  std::string_view manifest;
  std::vector<std::string_view> blobs;
  /// That of the bytes that were read. Writing always uses the newest.
  uint32_t version = bundleFormatVersion;
};

std::string packContainer(const Container &container);

/// The result points into `bytes`. Fails with BadInput; `kind` names the contents in the message.
Result<Container> unpackContainer(std::string_view bytes, std::string_view kind);

} // namespace irscope
