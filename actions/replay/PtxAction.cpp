#include "actions/replay/PtxAction.h"

#include "actions/replay/InterleavedPtx.h"
#include "actions/replay/ReplayWords.h"
#include "replay/bundle/PtxLines.h"
#include "replay/driver/StageCompiler.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace irscope {
namespace {

Result<std::string> pickEntry(const Trace &trace, const CompileRequest &request) {
  const std::vector<Signature> entries = TRY(findEntries(trace, request));
  for (const std::string &wanted : {request.entry, TRY(trace.stage(request.stage)).symbol})
    if (std::ranges::count(entries, wanted, &Signature::entry) > 0)
      return wanted;
  return entries.empty() ? "" : entries.front().entry;
}

Result<Bundle> compileEntry(const Trace &trace, const PtxRequest &request) {
  Bundle bundle = TRY(compileStage(trace, request.compile));
  const StageWording wording =
      TRY(StageWording::of(trace, request.compile, bundle.signature.entry));
  if (request.interleaves) {
    bundle.hostPtx = interleave(bundle.hostPtx, wording, trace);
    for (KernelModule &module : bundle.modules)
      module.ptx = interleave(module.ptx, wording, trace);
  }
  return wording.withShownLines(std::move(bundle));
}

Result<Bundle> compileAllEntries(const Trace &trace, PtxRequest request) {
  Bundle all;
  for (const Signature &entry : TRY(findEntries(trace, request.compile))) {
    request.compile.entry = entry.entry;
    Bundle one = TRY(compileEntry(trace, request));
    all.architecture = std::max(all.architecture, one.architecture);
    for (KernelModule &module : one.modules)
      if (std::ranges::count(all.modules, module.ptx, &KernelModule::ptx) == 0)
        all.modules.push_back(std::move(module));
    std::ranges::move(one.warnings, std::back_inserter(all.warnings));
    std::ranges::move(one.caveats, std::back_inserter(all.caveats));
  }
  return all;
}

Result<std::vector<KernelModule>> selectModules(const Bundle &bundle, const PtxRequest &request) {
  if (request.host)
    return std::vector<KernelModule>{{"host", bundle.hostPtx}};
  if (request.module.empty())
    return bundle.modules;
  std::vector<std::string_view> names;
  for (const KernelModule &module : bundle.modules) {
    if (module.name == request.module)
      return std::vector{module};
    names.emplace_back(module.name);
  }
  if (names.empty())
    names.emplace_back("none");
  return fail(ErrorKind::BadInput, "the stage has no module named {}; it has: {}", request.module,
              fmt::join(names, ", "));
}

} // namespace

Result<Answer<std::vector<Signature>>> listEntries(const Trace &trace, CompileRequest request,
                                                   const std::stop_token &stop) {
  request.entry.clear();
  request.stop = stop;
  std::vector<Signature> entries = TRY(findEntries(trace, request));
  // Among several dispatches, a replay that names none runs their program.
  if (entries.size() > 1)
    if (Result<Signature> program = StageCompiler(trace, request).chooseEntry())
      entries.insert(entries.begin(), std::move(*program));
  return answerOf(std::move(entries));
}

Result<Answer<PtxReport>> compileToPtx(const Trace &trace, PtxRequest request,
                                       const std::stop_token &stop) {
  CompileRequest &compile = request.compile;
  compile.stop = stop;
  if (request.picksEntry)
    compile.entry = TRY(pickEntry(trace, compile));
  Result<Bundle> bundle = compileEntry(trace, request);
  if (!bundle && bundle.error().kind == ErrorKind::BadInput && compile.entry.empty() &&
      !request.host)
    bundle = compileAllEntries(trace, request);

  PtxReport report{compile.stage, TRY(std::move(bundle))};
  report.modules = TRY(selectModules(report.bundle, request));
  for (KernelModule &module : report.modules)
    module.ptx = withoutOwnLines(std::move(module.ptx));
  Caveats caveats = caveatsOf(report.bundle);
  if (report.modules.empty())
    caveats.push_back(
        {CaveatKind::Note,
         "the stage has no kernels: all of its work is host code, which --host prints"});
  return answerOf(std::move(report), std::move(caveats));
}

} // namespace irscope
