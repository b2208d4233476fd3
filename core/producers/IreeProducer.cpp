#include "core/producers/IreeExports.h"
#include "core/producers/IreeReproducers.h"
#include "core/producers/Producer.h"

namespace irscope {
namespace {

bool recognizes(std::string_view argument, std::string_view /*operation*/) {
  return argument.starts_with("iree");
}

CompilerTool compileTool() {
  CompilerTool tool = mlirTool();
  tool.name = "iree";
  tool.programs = "iree-compile";
  tool.mark = {};
  tool.wholeProgram = {};
  tool.ptxFolderFlag = "--iree-hal-dump-executable-binaries-to=";
  tool.isRemembered = true;
  return tool;
}

} // namespace

Producer ireeProducer() {
  return {
      .name = "IREE",
      .recipes = {{"IREE", "iree-compile in.mlir <your flags> -o out.vmfb \\\n"
                           "    --mlir-print-ir-after-all --mlir-disable-threading 2> passes.log"}},
      .tools = {compileTool()},
      .recognizes = recognizes,
      .optTool = "iree-opt",
      .passLimits = ireePassLimits(),
      .mendReproducer = mendIreeReproducer,
      .wrappers = {{"iree-op-pipeline-adaptor", WrapperKind::Adaptor},
                   {"iree-auto-input-conversion"},
                   {"iree-util-fixed-point-iterator"},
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
                   {"iree-vmvx-lower-executable-target", WrapperKind::OnlyRuns}},
      // A dispatch has no bindings before it is a HAL executable.
      .earlyExports = {"flow.executable.export", "stream.executable.export"},
      .runnableExport = "hal.executable.export",
      .completeModule = appendIreeExports,
      .parameterMarks = {"flow.parameter.", "stream.parameter.", "stream.async.parameter.",
                         "stream.cmd.parameter.", "stream.tensor.parameter.", "io_parameters."},
      .parameterAttribute = ".parameter.named",
      .translations = {"iree-convert-to-llvm", "iree-convert-to-nvvm", "iree-convert-to-rocdl",
                       "iree-hal-serialize-target-executables"},
      // A binary may be elided, or for another machine.
      .contextRules = {{.has = {"hal.executable.binary"},
                        .shows = {"hal.executable.variant", "llvm.func"}}},
      .replayCompileMs = 350};
}

} // namespace irscope
