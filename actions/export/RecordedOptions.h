#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// The options that a recorded command gives an MLIR pass, as `--pass=options` or as
/// `pass{options}` in a pipeline. None where it does not name the pass, or gives it several sets.
/// `command` is as in Recording, and may be anything.
std::optional<std::string> optionsInCommand(std::string_view command, std::string_view pass);

/// The flags that tune LLVM's passes: those after `-mllvm`, or `opt`'s own. None loads code, prints
/// or writes a file by its name.
std::vector<std::string> llvmFlagsInCommand(std::string_view command);

/// `-22` for a command that runs `clang-22`, whose `opt` is then `opt-22`; or empty.
std::string versionSuffixInCommand(std::string_view command);

} // namespace irscope
