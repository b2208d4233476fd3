#include "replay/bisect/EntryCode.h"

#include "core/trace/ShippedStage.h"
#include "replay/driver/StageCompiler.h"

namespace irscope::bisection {
namespace {

constexpr size_t keptLimitBytes = size_t{256} << 20;

} // namespace

Result<ReplayModule> EntryCode::moduleAt(const ProbePoint &point) const {
  if (executor_.request().replay.compile.stop.stop_requested())
    return fail(ErrorKind::Cancelled, "stopped");
  const Stage stage = TRY(executor_.trace().stage(point.stage));
  if (stage.failed && point.side == Side::After && stage.verdict != Verdict::NoOp)
    return fail(ErrorKind::Unsupported, "the pass failed, and left its work half done");
  const CompileRequest request = executor_.compileRequest(point.stage, point.side);
  return StageCompiler(executor_.trace(), request).module(signature_.entry);
}

Result<Code> EntryCode::compile(const ProbePoint &point, Instrumentation instrumentation,
                                bool mapsLoops) {
  return compile(point, TRY(moduleAt(point)), instrumentation, mapsLoops);
}

Result<Code> EntryCode::compile(const ProbePoint &point, ReplayModule module,
                                Instrumentation instrumentation, bool mapsLoops) {
  // A bundle has the module's caveats, which differ among equal texts.
  ContentHash key = ContentHash::of(module.text);
  key.low = mixHash(mixHash(key.low, static_cast<uint64_t>(instrumentation)), mapsLoops ? 1 : 0);
  for (const std::vector<std::string> &texts : {messagesOf(module.caveats), module.borrowedSymbols})
    for (const std::string &text : texts)
      key.low = mixHash(key.low, hashText(text));

  CompileRequest request = executor_.compileRequest(point.stage, point.side);
  request.edit = std::move(module);
  // Shipped PTX takes no checks, so those of the IR that it was made from stand in. What they find
  // is found at that IR too, which comes first and so takes the blame.
  if (instrumentation != Instrumentation::None &&
      isShipped(TRY(executor_.trace().stage(point.stage)))) {
    request.side = Side::Before;
    request.edit.reset();
  }
  request.launch.mapsLoops = mapsLoops;
  request.launch.required = false;
  request.instrumentation = instrumentation;
  Code made;
  const auto make = [&]() -> Result<Code> {
    executor_.compilerSlots().acquire();
    Result<Bundle> bundle = StageCompiler(executor_.trace(), request).compile(signature_);
    executor_.compilerSlots().release();
    made = std::make_shared<Bundle>(TRY(std::move(bundle)));
    executor_.noteOrigin(*made, request.stage, request.side);
    return made;
  };
  const Code kept = TRY(bundles_.get(key, [&]() -> Result<Code> {
    return (keptBytes_ += bytesOf(*TRY(make()))) <= keptLimitBytes ? made : nullptr;
  }));
  if (kept || made)
    return kept ? kept : made;
  return make();
}

size_t bytesOf(const Bundle &bundle) {
  size_t bytes = bundle.hostPtx.size();
  for (const KernelModule &module : bundle.modules)
    bytes += module.ptx.size();
  for (const Constant &constant : bundle.constants)
    bytes += constant.bytes.size();
  return bytes;
}

Bundle withoutCaveats(Bundle bundle) {
  bundle.caveats.clear();
  bundle.warnings.clear();
  bundle.loweringPasses.clear();
  return bundle;
}

Result<RunControl> withLaunch(RunControl control, const Bundle &bundle,
                              const LaunchOptions &launch) {
  std::string missing;
  const auto take = [&](bool isOpen, auto &size, const auto &known, const char *option) {
    if (isOpen)
      size = known;
    if (isOpen && !known)
      missing += option;
  };
  const OpenLaunch &open = bundle.openLaunch;
  take(open.gridRank > 0, control.grid, launch.grid, " --grid X,Y,Z");
  take(open.blockRank > 0, control.block, launch.block, " --block X,Y,Z");
  take(open.sharedBytes, control.sharedBytes, launch.sharedBytes, " --shared-bytes N");
  if (!missing.empty())
    return fail(ErrorKind::BadInput,
                "the stage does not say how the kernel @{} is launched; give{}",
                bundle.signature.entry, missing);
  return control;
}

bool mixesStages(const Bundle &bundle) {
  return hasCaveat(bundle.caveats, CaveatKind::BorrowedCode) ||
         hasCaveat(bundle.caveats, CaveatKind::SplicedLoop);
}

} // namespace irscope::bisection
