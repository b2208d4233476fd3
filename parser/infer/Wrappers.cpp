#include "parser/infer/Wrappers.h"

#include "core/support/Text.h"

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
    {"iree-hal-configure-executables", WrapperKind::OnlyRuns},
    {"iree-hal-configure-target-executable-variants", WrapperKind::OnlyRuns},
    {"iree-hal-translate-executables", WrapperKind::OnlyRuns},
    {"iree-hal-translate-all-executables", WrapperKind::OnlyRuns},
    {"iree-hal-translate-target-executable-variants", WrapperKind::OnlyRuns},
    {"iree-hal-link-executables", WrapperKind::OnlyRuns},
    {"iree-hal-link-all-executables", WrapperKind::OnlyRuns},
    {"iree-hal-link-target-executables", WrapperKind::OnlyRuns},
    {"iree-hal-serialize-executables", WrapperKind::OnlyRuns},
    {"iree-hal-serialize-all-executables", WrapperKind::OnlyRuns},
    {"iree-llvmcpu-lower-executable-target", WrapperKind::OnlyRuns},
    {"iree-llvmgpu-lower-executable-target", WrapperKind::OnlyRuns},
    {"iree-rocdl-lower-executable-target", WrapperKind::OnlyRuns},
    {"iree-spirv-lower-executable-target-pass", WrapperKind::OnlyRuns},
    {"iree-vmvx-lower-executable-target", WrapperKind::OnlyRuns},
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
