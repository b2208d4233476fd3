#include "core/producers/Producer.h"
#include "core/support/Text.h"

#include <set>

namespace irscope {
namespace {

bool recognizes(std::string_view argument, std::string_view operation) {
  return argument.starts_with("triton") || argument.starts_with("convert-triton") ||
         operation.starts_with("tt.");
}

/// Snapshots within a pass, and the LLVM IR that a compile ends in.
bool isNoHeader(std::string_view lead, std::string_view rest) {
  return lead.ends_with("internal ") || (lead.ends_with("LLVM ") && rest.starts_with("IR Dump //"));
}

/// Each operation's name and attributes, without its values and types.
std::set<std::string> operationsIn(std::string_view text) {
  std::set<std::string> operations;
  for (std::string_view line : splitLines(text)) {
    line = trim(line.substr(0, std::min(line.find(" : "), line.find(" loc("))));
    if (line.starts_with('#') || line.find("ttg.convert_layout") != std::string_view::npos)
      continue;
    std::string operation;
    for (size_t at = 0; at < line.size();)
      if (line[at] == '%' || line[at] == '#')
        at = line.find_first_of(" ,)>", at);
      else
        operation += line[at++];
    operations.insert(operation.substr(0, operation.find(" -> ")));
  }
  return operations;
}

std::string_view lowererOfLayouts(std::string_view argument, std::string_view before,
                                  std::string_view after) {
  const bool choosesLayouts =
      argument == "tritongpu-coalesce" || argument == "tritongpu-remove-layout-conversions";
  return choosesLayouts && operationsIn(before) == operationsIn(after)
             ? "convert-triton-gpu-to-llvm"
             : "";
}

} // namespace

Producer tritonProducer() {
  return {
      .name = "Triton",
      .recipes = {{"Triton",
                   "MLIR_ENABLE_DUMP=1 TRITON_ALWAYS_COMPILE=1 python kernel.py 2> passes.log"}},
      .recognizes = recognizes,
      .optTool = "triton-opt",
      .ownDumping = {{.oneWriter =
                          "MLIR_ENABLE_DUMP=1 in one Triton process, or an MLIR_DUMP_PATH for each",
                      .smallerDumps = "a kernel's name, as in MLIR_ENABLE_DUMP=NAME",
                      .limit = "Triton's MLIR_ENABLE_DUMP prints no more than this"}},
      .isNoHeader = isNoHeader,
      // Binaries, their disassembly and metadata are no IR.
      .savedPhases = {{"source", Language::Mlir},
                      {.name = "ttir", .language = Language::Mlir, .isTelltale = true},
                      {"glir", Language::Mlir},
                      {.name = "ttgir", .language = Language::Mlir, .isTelltale = true},
                      {"llir", Language::Llvm},
                      {"ptx", Language::Ptx}},
      .lowererOfLayouts = lowererOfLayouts,
      // TTIR has no target, warps or clusters. Once lowered, a kernel no longer shows the layouts
      // of its descriptors, and from LLVM IR on nothing of its launch but the block.
      .contextRules = {{{"tt.func"}, {"ttg.num-warps"}, /*isLater=*/true, {"ttg.num-warps"}},
                       {{"llvm.func", "tt.nv_tma_desc"}, {}, false, {"tt.func public"}},
                       {{"reqntid"}, {"llvm.func"}, false, {"tt.func public", "ttg.num-warps"}}},
      .contractsByDefault = true,
      .replayCompileMs = 1000,
      .lowersInPython = true};
}

} // namespace irscope
