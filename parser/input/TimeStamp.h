#pragma once

#include <string_view>

namespace irscope {

/// The length of the time stamp that starts a line, with the one space after it; else 0. It knows
/// those of GitHub, GitLab, Azure, Jenkins, Docker and `ts`.
size_t timeStampLength(std::string_view line);

} // namespace irscope
