#include "replay/debug/BlockCounts.h"

#include "replay/debug/ProbedRun.h"

#include <set>

namespace irscope {

Result<BlockCounts> countBlocks(const Trace &trace, ReplayRequest request,
                                const std::vector<int> &lines) {
  BlockCounts counts;
  if (lines.empty())
    return counts;
  // The threads that a replay gives to a loop would each enter it from nowhere.
  request.compile.launch.mapsLoops = false;
  PlainJob plain = TRY(preparePlainJob(trace, std::move(request), lines.front()));
  std::vector<ProbeRequest> probes;
  for (const int line : std::set(lines.begin(), lines.end()))
    if (const uint32_t own = plain.lines.moduleLine(line))
      probes.push_back({ProbeRequest::Kind::Counter, own});
  if (probes.empty())
    return fail(ErrorKind::Unsupported, "the code that a replay compiles has none of those lines");

  ProbedRun run = TRY(runWithProbes(trace, plain, probes));
  const auto lineOf = [&](uint32_t site) {
    return static_cast<int>(plain.lines.shownLine(run.sites[site].line));
  };
  for (uint32_t site = 0; site < run.sites.size(); ++site)
    counts.lines[lineOf(site)] = run.record.counts[site];
  for (const auto &[sites, count] : run.record.edges)
    counts.edges[{lineOf(sites.first), lineOf(sites.second)}] = count;
  counts.fault = std::move(run.fault);
  counts.caveats = std::move(run.caveats);
  return counts;
}

} // namespace irscope
