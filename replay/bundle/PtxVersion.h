#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace irscope {

/// A compiler states the newest version that it knows, whatever its code needs. Where ptxas has
/// refused only that, with these `complaints`, this is the same PTX under ptxas's own version.
std::optional<std::string> restatedForPtxas(std::string_view ptx, std::string_view complaints);

} // namespace irscope
