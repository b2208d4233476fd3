#pragma once

#include <filesystem>
#include <string>

namespace irscope {

/// `$XDG_CACHE_HOME/irscope`, by default under `~/.cache`. It may not exist yet. One that
/// an earlier release left open to other users is closed to them, with the caches in it.
std::filesystem::path cacheFolder();

/// The text of `$XDG_CONFIG_HOME/irscope/wrappers`, by default under `~/.config`, if there is one.
std::string userWrappers();

} // namespace irscope
