#pragma once

#include "core/support/Result.h"

#include <filesystem>
#include <string>
#include <string_view>

namespace irscope {

/// Fails with BadInput, naming the file and the system's reason.
Result<std::string> readFile(const std::filesystem::path &path);

/// For a file whose name is irscope's own choice; OutputFiles also guards the user's inputs. Fails
/// with Environment, naming the file and the system's reason.
Result<void> writeFile(const std::filesystem::path &path, std::string_view bytes);

/// Changes whenever the file does: no program can set its change time back.
std::string stampOfFile(const std::filesystem::path &file);

} // namespace irscope
