#pragma once

#include "core/ir/Language.h"

#include <optional>
#include <string>
#include <string_view>

namespace irscope {

/// The start settles what a file is, and a large one of something else is not worth reading.
inline constexpr size_t examinedBytes = 16 << 20;

/// The language of a file with no dump header, where it is IR itself.
std::optional<Language> languageOfBareIr(std::string_view text);

/// Says what a file with neither dumps nor IR seems to be, and how to make a log.
std::string explainNoIr(std::string_view text);

} // namespace irscope
