#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace irscope {

/// One zstd frame with a checksum. Both may run on any thread.
std::string compress(std::string_view bytes);
/// Gives nothing where the frame is damaged.
std::optional<std::string> decompress(std::string_view frame);

} // namespace irscope
