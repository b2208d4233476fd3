#include "replay/compile/Refusals.h"

#include "core/ir/mlir/MlirLexer.h"
#include "replay/compile/LineStarts.h"

namespace irscope {
namespace {

bool callsTensorRt(std::string_view stage) {
  MlirLexer lexer(stage);
  for (Token token = lexer.nextCode(); token.kind != TokenKind::End; token = lexer.nextCode())
    if (token.text.starts_with("@_trtrt_") || token.text.starts_with("!trtrt."))
      return true;
  return false;
}

/// Empty for a stage that may run.
std::string_view obstacleIn(std::string_view stage) {
  if (someLineStartsWith(stage, {"# Machine code for function", "tracksRegLiveness:"}))
    return "the stage is Machine IR, which a log prints without the state that LLVM needs to go on "
           "from it: replay the last stage of LLVM IR, or the PTX that the compiler emitted";
  if (someLineStartsWith(stage, {".amdgcn_target"}))
    return "the stage is assembly for an AMD GPU, and a replay runs NVIDIA's PTX";
  if (someLineStartsWith(stage, {"spirv.module", "\"spirv.module\"", "OpCapability"}))
    return "the stage holds SPIR-V, and a replay runs NVIDIA's PTX: replay a stage before the "
           "conversion to SPIR-V";
  if (callsTensorRt(stage))
    return "the stage only calls the TensorRT runtime: its work is in a TensorRT engine, which "
           "logs elide and only TensorRT can run";
  return {};
}

tl::unexpected<Error> refuse(std::string_view stage) {
  return fail(ErrorKind::Unsupported, "{}", obstacleIn(stage));
}

} // namespace

const FrontEnd refusingFrontEnd{
    [](std::string_view stage) { return !obstacleIn(stage).empty(); },
    [](std::string_view stage) -> Result<std::vector<Signature>> { return refuse(stage); },
    [](std::string_view stage, const CompileOptions &) -> Result<Bundle> { return refuse(stage); }};

} // namespace irscope
