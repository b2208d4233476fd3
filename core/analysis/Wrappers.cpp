#include "core/analysis/Wrappers.h"

#include "core/Text.h"

namespace irscope {
namespace {

/// Arguments, and the names of those passes whose headers have none.
constexpr std::pair<std::string_view, WrapperKind> knownWrappers[] = {
    // LLVM
    {"CoroCleanupPass", WrapperKind::EditsFirst},
    // Upstream MLIR
    {"inline", WrapperKind::EditsBetweenRounds},
    {"Inliner", WrapperKind::EditsBetweenRounds},
    {"composite-fixed-point-pass", WrapperKind::Any},
    {"sparsification-and-bufferization", WrapperKind::Any},
    {"test-dynamic-pipeline", WrapperKind::Any},
    // IREE
    {"iree-op-pipeline-adaptor", WrapperKind::Adaptor},
    {"iree-auto-input-conversion", WrapperKind::Any},
    {"iree-util-fixed-point-iterator", WrapperKind::Any},
    {"iree-hal-configure-executables", WrapperKind::RunsAll},
    {"iree-hal-configure-target-executable-variants", WrapperKind::RunsAll},
    {"iree-hal-translate-executables", WrapperKind::RunsAll},
    {"iree-hal-translate-all-executables", WrapperKind::RunsAll},
    {"iree-hal-translate-target-executable-variants", WrapperKind::RunsAll},
    {"iree-hal-link-executables", WrapperKind::Any},
    {"iree-hal-link-all-executables", WrapperKind::Any},
    {"iree-hal-link-target-executables", WrapperKind::Any},
    {"iree-hal-serialize-executables", WrapperKind::RunsAll},
    {"iree-hal-serialize-all-executables", WrapperKind::RunsAll},
    {"iree-llvmcpu-lower-executable-target", WrapperKind::RunsAll},
    {"iree-llvmgpu-lower-executable-target", WrapperKind::RunsAll},
    {"iree-rocdl-lower-executable-target", WrapperKind::RunsAll},
    {"iree-spirv-lower-executable-target-pass", WrapperKind::RunsAll},
    {"iree-vmvx-lower-executable-target", WrapperKind::RunsAll},
};

} // namespace

WrapperTable::WrapperTable(std::string_view extra)
    : kinds_(std::begin(knownWrappers), std::end(knownWrappers)) {
  for (const std::string_view line : splitLines(extra))
    if (const std::string_view name = trim(line.substr(0, line.find('#'))); !name.empty())
      kinds_.emplace(name, WrapperKind::Any);
}

std::optional<WrapperKind> WrapperTable::find(std::string_view pass,
                                              std::string_view argument) const {
  for (const std::string_view name : {pass, argument})
    if (const auto found = kinds_.find(name); found != kinds_.end())
      return found->second;
  return std::nullopt;
}

} // namespace irscope
