#include "replay/compile/triton/TritonFrontEnd.h"

#include "replay/bundle/PtxLines.h"
#include "replay/compile/llvm/LlvmFrontEnd.h"
#include "replay/compile/nvptx/BareKernel.h"
#include "replay/compile/nvptx/PtxFeatures.h"
#include "replay/compile/probes/ProbeScope.h"
#include "replay/compile/ptx/PtxFrontEnd.h"
#include "replay/compile/syntax/Rewrite.h"
#include "replay/compile/triton/InstrumentedKernel.h"
#include "replay/compile/triton/TritonProcess.h"
#include "replay/compile/triton/TritonStage.h"
#include "replay/compile/triton/TritonSyntax.h"
#include "replay/compile/upstream/UpstreamFrontEnd.h"

#include <bit>

namespace irscope::triton {
namespace {

constexpr uint32_t warpSize = 32;
/// Triton's own default.
constexpr uint32_t defaultWarps = 4;
/// For TTIR, which names no target: the oldest that current Triton supports.
constexpr int defaultCapability = 80;
constexpr int firstCapabilityWithClusters = 90;

/// A recording gives the `metadata` of a compiled kernel as the context of its PTX.
bool isMetadata(std::string_view text) {
  return text.starts_with('{') && text.find("\"num_ctas\"") != std::string_view::npos;
}

bool recognizes(std::string_view stage) {
  if (isMetadata(stage))
    return true;
  MlirLexer lexer(stage);
  for (Token token = lexer.nextCode(); token.kind != TokenKind::End; token = lexer.nextCode()) {
    if (token.is("tt.func") || token.is("\"tt.func\"") || token.is("\"ttg.num-warps\"") ||
        token.is("\"triton_gpu.num-warps\""))
      return true;
  }
  return false;
}

Result<TritonStage> readStage(std::string_view text) {
  return TritonStage::read(TRY(syntax::StageTokens::read(text)));
}

Result<std::vector<Signature>> findEntries(std::string_view text) {
  return std::vector{TRY(readStage(text)).signature};
}

Result<int64_t> countWarps(const Dim3 &block) {
  if (block != Dim3{block[0], 1, 1} || block[0] < warpSize || !std::has_single_bit(block[0]))
    return fail(ErrorKind::BadInput,
                "--block {}: a Triton kernel has 32 * num_warps threads, a power of two",
                formatDim3(block));
  return block[0] / warpSize;
}

/// What TTIR leaves open comes from the options, or else from a later stage for NVIDIA.
Result<TritonRequest> requestFor(std::string_view text, const TritonStage &stage,
                                 const CompileOptions &options) {
  const bool isOpen = stage.level == "ttir";
  const TritonStage stated = isOpen ? readStage(options.context).value_or(stage) : stage;
  TritonRequest request{text,
                        stage.level,
                        stated.capability.value_or(defaultCapability),
                        stated.warps.value_or(defaultWarps),
                        stated.blocksPerProgram,
                        options.instrumentation};
  if (!stage.capability && !options.architecture.empty())
    request.capability = architectureNumber(options.architecture);
  if (!stage.warps && options.launch.block)
    request.warps = TRY(countWarps(*options.launch.block));
  if (isOpen && request.capability < firstCapabilityWithClusters)
    request.blocksPerProgram = 1;
  if (stage.takesOpaqueMaps && options.context.empty())
    return fail(ErrorKind::Unsupported,
                "the kernel takes tensor maps, whose layouts only its TTGIR shows, and the log has "
                "no such stage");
  if (stage.takesOpaqueMaps)
    request.descriptors = options.context;
  return request;
}

/// As Triton names it.
std::string architectureOf(int64_t capability) {
  return fmt::format("sm_{}{}", capability, capability >= firstCapabilityWithClusters ? "a" : "");
}

Result<Bundle> compileThroughTriton(std::string_view text, const TritonStage &stage,
                                    CompileOptions options) {
  TritonRequest request = TRY(requestFor(text, stage, options));
  if (ProbeScope *scope = ProbeScope::current())
    request.probes = scope->takeRequests();
  const CompiledStage compiled = TRY(compileWithTriton(request));
  for (const ProbeSite &site : compiled.sites)
    ProbeScope::current()->add(site);
  options.launch.sharedBytes = compiled.launch.sharedBytes;
  options.convention = compiled.launch.convention;
  const bool isPlain = options.instrumentation == Instrumentation::None;
  if (!isPlain)
    options.architecture = architectureOf(request.capability);
  Bundle bundle = TRY(isPlain ? bundleKernel(withLowestVersion(withStageLines(compiled.code)),
                                             options.signature.entry, options)
                              : bundleInstrumented(compiled.code, options));
  addCaveats(bundle.caveats, compiled.caveats);
  bundle.loweringPasses = compiled.passes;
  return bundle;
}

/// Also takes the target that the context states.
Result<TritonLaunch> launchOf(std::string_view context, CompileOptions &options) {
  if (isMetadata(context)) {
    llvm::Expected<llvm::json::Value> metadata = llvm::json::parse(context);
    if (!metadata)
      return fail(ErrorKind::BadInput, "{}", llvm::toString(metadata.takeError()));
    return TritonLaunch::read(*metadata);
  }
  const TritonStage stage = TRY(readStage(context));
  if (stage.capability && options.architecture.empty())
    options.architecture = architectureOf(*stage.capability);
  return TRY(compileWithTriton(TRY(requestFor(context, stage, {})))).launch;
}

/// LLVM IR and PTX have front ends of their own, and only their launch is Triton's.
Result<Bundle> compileLowered(const FrontEnd &frontEnd, std::string_view text,
                              CompileOptions options) {
  const Result<TritonLaunch> launch = launchOf(options.context, options);
  if (launch) {
    options.launch.sharedBytes = options.launch.sharedBytes.value_or(launch->sharedBytes);
    options.convention = launch->convention;
  }
  Result<Bundle> bundle = frontEnd.compile(text, options);
  // A plain kernel needs no more than --shared-bytes.
  if (!launch && !bundle && bundle.error().kind == ErrorKind::Unsupported)
    bundle.error().message += "; and its launch is unknown, since " + launch.error().message;
  return bundle;
}

/// Once Triton's own operations are gone, the stage is upstream MLIR of some version.
Result<Bundle> compileWithoutTriton(const syntax::StageTokens &tokens, const TritonStage &stage,
                                    CompileOptions options) {
  options.launch.sharedBytes = static_cast<uint32_t>(stage.sharedBytes.value_or(0));
  options.convention.scratchBytes = stage.scratchBytes;
  return upstreamFrontEnd.compile(TRY(syntax::respell(tokens, TritonSyntax())), options);
}

Result<Bundle> compile(std::string_view text, const CompileOptions &options) {
  for (const FrontEnd *lowered : {&ptxFrontEnd, &llvmFrontEnd})
    if (lowered->recognizes(text))
      return compileLowered(*lowered, text, options);
  const syntax::StageTokens tokens = TRY(syntax::StageTokens::read(text));
  const TritonStage stage = TRY(TritonStage::read(tokens));
  Result<Bundle> bundle = compileThroughTriton(text, stage, options);
  if (bundle || bundle.error().kind != ErrorKind::Unsupported || stage.level != "llvm" ||
      stage.takesOpaqueMaps || stage.blocksPerProgram > 1)
    return bundle;
  Result<Bundle> own = compileWithoutTriton(tokens, stage, options);
  if (own)
    own->warnings.push_back("irscope's own LLVM compiled the stage, since " +
                            bundle.error().message);
  return own || own.error().kind != ErrorKind::Unsupported ? own : bundle;
}

} // namespace
} // namespace irscope::triton

const irscope::FrontEnd irscope::tritonFrontEnd{.recognizes = triton::recognizes,
                                                .findEntries = triton::findEntries,
                                                .compile = triton::compile,
                                                .findDependencies = triton::findDependencies};
