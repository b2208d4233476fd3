#include "replay/debug/Values.h"

#include "replay/debug/LineValues.h"

#include <set>

namespace irscope {
namespace {

/// The emulator keeps allocations twice as far apart.
constexpr uint64_t farthestOffset = uint64_t{1} << 36;

Result<LineValues> readLine(const Trace &trace, const CompileRequest &request, int line) {
  const bool isTranslated = request.side == Side::Before && TRY(translates(trace, request.stage));
  const Stage stage = TRY(trace.stage(request.stage - (isTranslated ? 1 : 0)));
  return readLineValues(irLanguage(stage.language),
                        TRY(dumpedText(trace, request.stage, request.side)), line);
}

} // namespace

AddressNames::AddressNames(const std::vector<ProbeRegion> &regions, const Signature &signature) {
  for (const auto &[address, argument, space] : regions) {
    std::string name = argument ? fmt::format("arg{}", *argument) : space;
    if (argument && *argument < signature.arguments.size() &&
        !signature.arguments[*argument].name.empty())
      name = signature.arguments[*argument].name;
    names_.emplace(address, std::move(name));
  }
}

/// Of arguments that share an allocation, the last to begin at or before the address.
AddressNames::Place AddressNames::find(uint64_t address) const {
  const auto next = names_.upper_bound(address);
  if (next != names_.begin() && address - std::prev(next)->first < farthestOffset)
    return {std::prev(next)->second, static_cast<int64_t>(address - std::prev(next)->first)};
  if (next != names_.end() && next->first - address < farthestOffset)
    return {next->second, static_cast<int64_t>(address - next->first)};
  return {"", static_cast<int64_t>(address)};
}

Result<ObservedValues> observeValues(const Trace &trace, const ValueQuery &query) {
  const LineValues line = TRY(readLine(trace, query.replay.compile, query.line));
  PlainJob plain = TRY(preparePlainJob(trace, query.replay, query.line));
  const Signature &signature = plain.job.bundle.signature;
  const ProbeRequest probe{line.probe.kind, plain.lines.moduleLine(line.probe.line)};
  if (probe.line == 0)
    return fail(ErrorKind::Unsupported,
                "irscope cannot find line {} in the module that it puts together for this stage",
                query.line);
  ProbedRun run = TRY(runWithProbes(trace, plain, {probe}, query.filter, query.byteLimit));
  if (run.sites.empty())
    return fail(ErrorKind::BadInput,
                "in a replay of @{}, no operation begins on line {}: it continues one, is a "
                "declaration or a hint, or belongs to another --entry",
                signature.entry, query.line);

  std::set<uint32_t> results;
  for (const ProbeSite &site : run.sites)
    if (site.role == ProbeRole::Result)
      results.insert(site.number);
  if (line.results.size() > 1 && results.size() != line.results.size())
    return fail(ErrorKind::Unsupported,
                "line {}: the replay lowers it first, and cannot tell which result is which; try a "
                "later stage, or a line that uses one",
                query.line);

  ObservedValues observed{.entry = signature.entry,
                          .text = line.text,
                          .addresses = {run.record.regions, signature},
                          .fault = std::move(run.fault),
                          .caveats = std::move(run.caveats)};
  std::vector<std::vector<ProbeSeries>> bySite(run.sites.size());
  for (ProbeSeries &series : std::exchange(run.record.series, {}))
    bySite[series.site].push_back(std::move(series));
  for (size_t number = 0; number < run.sites.size(); ++number) {
    const ProbeSite &site = run.sites[number];
    if (site.refusal.empty())
      observed.values.push_back(TRY(ValueHistory::of(
          nameOf(site, line), site, run.record.counts[number], std::move(bySite[number]))));
    else
      observed.refused.emplace_back(nameOf(site, line), site.refusal);
  }
  if (!observed.values.empty())
    return observed;
  const bool hasValue = !line.results.empty() || run.sites.front().role != ProbeRole::Result;
  return fail(hasValue ? ErrorKind::Unsupported : ErrorKind::BadInput, "line {}: {}", query.line,
              observed.refused.front().second);
}

} // namespace irscope
