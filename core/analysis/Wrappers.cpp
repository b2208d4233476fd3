#include "core/analysis/Wrappers.h"

#include "core/Text.h"

namespace irscope {
namespace {

/// Arguments, and the names of those passes that predate arguments in headers.
constexpr std::string_view knownWrappers = R"(
# Upstream MLIR
inline
Inliner
composite-fixed-point-pass
sparsification-and-bufferization
test-dynamic-pipeline
# IREE
iree-auto-input-conversion
iree-util-fixed-point-iterator
iree-hal-configure-executables
iree-hal-configure-target-executable-variants
iree-hal-translate-executables
iree-hal-translate-all-executables
iree-hal-translate-target-executable-variants
iree-hal-link-executables
iree-hal-link-all-executables
iree-hal-link-target-executables
iree-hal-serialize-executables
iree-hal-serialize-all-executables
iree-llvmcpu-lower-executable-target
iree-llvmgpu-lower-executable-target
iree-rocdl-lower-executable-target
iree-spirv-lower-executable-target-pass
iree-vmvx-lower-executable-target
)";

} // namespace

WrapperTable::WrapperTable(std::string_view extra) {
  for (const std::string_view table : {knownWrappers, extra})
    for (const std::string_view line : splitLines(table))
      if (const std::string_view name = trim(line.substr(0, line.find('#'))); !name.empty())
        names_.emplace(name);
}

bool WrapperTable::contains(std::string_view pass, std::string_view argument) const {
  return names_.contains(pass) || names_.contains(argument);
}

} // namespace irscope
