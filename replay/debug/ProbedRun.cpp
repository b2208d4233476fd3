#include "replay/debug/ProbedRun.h"

#include "core/ir/IrLanguage.h"
#include "replay/driver/StageCompiler.h"
#include "replay/driver/StageWording.h"

#include <future>

namespace irscope {
namespace {

/// Empty where no entry's definition is the last one above the line.
std::string entryAround(const Trace &trace, const CompileRequest &request, int line) {
  const Result<std::vector<Signature>> entries = findEntries(trace, withToolTime(request));
  const Result<std::string> text = dumpedText(trace, request.stage, request.side);
  if (!entries || entries->size() < 2 || !text)
    return {};
  std::string last;
  for (const SymbolEntry &symbol : irLanguage(trace.stage(request.stage).value().language)
                                       .listSymbols(*text)
                                       .value_or(std::vector<SymbolEntry>()))
    if (symbol.line <= line)
      last = symbol.symbol;
  return std::ranges::count(*entries, last, &Signature::entry) == 1 ? last : "";
}

Result<Outcome> runInOrder(const ReplayRequest &request, Job &job) {
  job.control.schedule = Schedule::Forward;
  return workersFor(request.compile).run(job, "cpu", {});
}

bool haveSameResults(const Outcome &one, const Outcome &other) {
  return one.arguments == other.arguments && one.results == other.results &&
         one.printed == other.printed && one.rests == other.rests;
}

Result<void> checkRecord(const ProbeRecord &record, size_t sites) {
  const auto isKnown = [&](uint32_t site) { return site < sites; };
  if (record.counts.size() == sites &&
      std::ranges::all_of(record.series, isKnown, &ProbeSeries::site) &&
      std::ranges::all_of(record.edges, [&](const auto &edge) {
        return isKnown(edge.first.first) && isKnown(edge.first.second);
      }))
    return {};
  return fail(ErrorKind::Environment, "irscope-run has recorded other probes than it was given");
}

/// Sets the fault and adds the caveats.
Result<void> compareRuns(const Outcome &plain, const Outcome &probed, ProbedRun &run) {
  if (probed.error && probed.error->kind != ErrorKind::Fault)
    return tl::unexpected(*probed.error);
  if (probed.error && !plain.error)
    return fail(ErrorKind::Unsupported, "the run faults only if irscope looks at that: {}",
                probed.error->message);
  // Its message names lines of the PTX that the user can see.
  const bool faultsAnyway = plain.error && plain.error->kind == ErrorKind::Fault;
  run.fault = faultsAnyway && probed.error ? plain.error : probed.error;
  addCaveats(run.caveats, probed.caveats);
  if (plain.error && !run.fault)
    run.caveats.push_back({CaveatKind::StandIn, "only the run that irscope looked into came to its "
                                                "end; a plain one did not: " +
                                                    plain.error->message});
  else if (!run.fault && !haveSameResults(plain, probed))
    run.caveats.push_back({CaveatKind::StandIn,
                           "the run that irscope looked into has other outputs than a plain one, "
                           "so its values may differ too; the stage may have a race, or read "
                           "memory that it has not written"});
  return {};
}

} // namespace

Result<PlainJob> preparePlainJob(const Trace &trace, ReplayRequest request, int shownLine) {
  CompileRequest &compile = request.compile;
  compile.instrumentation = Instrumentation::None;
  Result<Job> job = prepareJob(trace, request);
  if (!job && job.error().kind == ErrorKind::BadInput && compile.entry.empty()) {
    compile.entry = entryAround(trace, compile, shownLine);
    if (!compile.entry.empty())
      job = prepareJob(trace, request);
  }
  if (!job)
    return tl::unexpected(job.error());
  StageLines lines = TRY(StageCompiler(trace, compile).lines(job->bundle.signature.entry));
  return PlainJob{std::move(request), std::move(*job), std::move(lines)};
}

Result<ProbedRun> runWithProbes(const Trace &trace, PlainJob &plain,
                                const std::vector<ProbeRequest> &probes, const ProbeFilter &filter,
                                uint64_t byteLimit) {
  ReplayRequest request = plain.request;
  request.compile.probes = encodeProbeRequests(probes);
  Job job = TRY(prepareJob(trace, request));
  ProbedRun run{.sites = TRY(probePlanOf(job.bundle)).sites, .caveats = job.bundle.caveats};
  run.record.counts.resize(run.sites.size());
  if (std::ranges::none_of(run.sites, &std::string::empty, &ProbeSite::refusal))
    return run;
  if (request.device == "cuda" || !request.runner.empty())
    run.caveats.push_back({CaveatKind::StandIn, "only the emulator can look into a run, so this "
                                                "one was on the emulator and not on the GPU"});
  setProbePlan(job.bundle, {run.sites, filter, byteLimit});

  std::future<Result<Outcome>> unprobed =
      std::async(std::launch::async, [&] { return runInOrder(plain.request, plain.job); });
  Outcome outcome = TRY(runInOrder(request, job));
  Outcome plainOutcome = TRY(unprobed.get());
  for (Outcome *each : {&plainOutcome, &outcome})
    if (each->error)
      each->error->message =
          StageWording(trace, request.compile.stage, request.compile.side, plain.lines)
              .reword(each->error->message);
  TRY(compareRuns(plainOutcome, outcome, run));
  run.record = TRY(decodeProbeRecord(std::exchange(outcome.probed, {})));
  TRY(checkRecord(run.record, run.sites.size()));
  return run;
}

} // namespace irscope
