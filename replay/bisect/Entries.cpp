#include "replay/bisect/Entries.h"

#include "replay/driver/StageCompiler.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

/// Each listing costs a process.
constexpr size_t listingLimit = 12;

/// The first of the points, then some of the distinct ones, evenly spaced up to the last.
std::vector<ProbePoint> sampled(std::vector<ProbePoint> points) {
  if (!points.empty())
    points.front().distinct = true;
  std::erase_if(points, [](const ProbePoint &point) { return !point.distinct; });
  if (points.size() <= listingLimit)
    return points;
  std::vector<ProbePoint> picked;
  picked.reserve(listingLimit);
  for (size_t i = 0; i < listingLimit; ++i)
    picked.push_back(points[i * (points.size() - 1) / (listingLimit - 1)]);
  return picked;
}

/// Until the whole program has been dumped, an entry may exist unseen.
Result<int> firstStageOf(const Trace &trace, const StageSpan &compilation, int defining) {
  for (const Stage *stage : compilation.stages)
    if (stage->index < defining && TRY(showsWholeProgram(trace, stage->index)))
      return defining;
  return 0;
}

Result<std::vector<Entry>> listAt(const CachedExecutor &executor, const StageSpan &compilation,
                                  const ProbePoint &point) {
  const CompileRequest request = executor.compileRequest(point.stage, point.side);
  StageCompiler compiler(executor.trace(), request);
  std::vector<Signature> signatures;
  if (request.entry.empty())
    signatures = TRY(compiler.entries());
  else
    signatures.push_back(TRY(compiler.chooseEntry()));
  if (signatures.empty())
    return fail(ErrorKind::Unsupported, "the stage has no function, kernel or dispatch");
  std::vector<Entry> entries;
  std::set<std::string> names;
  for (Signature &signature : signatures) {
    if (!names.insert(signature.entry).second)
      signature.refusal = "a second function has that name, and a replay runs only the first";
    const int definedAt =
        TRY(firstStageDefining(executor.trace(), signature.entry, compilation.nestedStart));
    const int firstStage = TRY(firstStageOf(executor.trace(), compilation, definedAt));
    entries.push_back({std::move(signature), std::min(firstStage, point.stage), definedAt});
  }
  return entries;
}

/// A stage that cannot be read lists nothing.
Result<std::vector<Entry>> listIfReadable(const CachedExecutor &executor,
                                          const StageSpan &compilation, const ProbePoint &point) {
  Result<std::vector<Entry>> listed = listAt(executor, compilation, point);
  return listed || listed.error().kind == ErrorKind::Cancelled ? listed : std::vector<Entry>();
}

bool isAmong(const Entry &entry, const std::vector<Entry> &entries) {
  return std::ranges::any_of(
      entries, [&](const Entry &each) { return each.signature.entry == entry.signature.entry; });
}

/// Marks the entries that the first dump of some other function calls.
Result<void> markCallees(const Trace &trace, const StageSpan &compilation,
                         std::vector<Entry> &entries) {
  for (const auto &[stage, scope] : *compilation.scopes) {
    if (!scope.precedesProgram || scope.hasInput || !scope.part)
      continue;
    const std::string text = TRY(trace.pieces().read(*scope.part));
    for (Entry &entry : entries)
      if (!scope.defines(entry.signature.entry) &&
          text.find(fmt::format("@{}(", entry.signature.entry)) != std::string::npos)
        entry.isCallee = true;
  }
  return {};
}

std::vector<Entry> asSiblings(std::vector<Entry> entries) {
  const auto names = std::make_shared<std::set<std::string>>();
  for (Entry &entry : entries) {
    names->insert(entry.signature.entry);
    entry.family = names;
  }
  return entries;
}

/// Function dumps show one entry after another. These are the entries once they have shown all, or
/// as near to that as a stage can be read.
Result<std::vector<Entry>> entriesShownAfter(const CachedExecutor &executor,
                                             const StageSpan &compilation,
                                             const std::vector<ProbePoint> &points,
                                             const ProbePoint &listed) {
  auto complete = points.begin();
  while (complete + 1 != points.end() && !TRY(showsWholeProgram(executor.trace(), complete->stage)))
    ++complete;
  if (complete->stage <= listed.stage)
    return {};
  std::vector<ProbePoint> candidates = sampled({complete, points.end()});
  std::ranges::reverse_copy(sampled({points.begin(), complete}), std::back_inserter(candidates));
  for (const ProbePoint &point : candidates)
    if (std::vector<Entry> entries = TRY(listIfReadable(executor, compilation, point));
        !entries.empty())
      return entries;
  return {};
}

} // namespace

Result<std::vector<Entry>> firstEntries(const CachedExecutor &executor,
                                        const StageSpan &compilation) {
  const std::vector<ProbePoint> points = pointsOf(compilation);
  std::optional<Error> refusal;
  for (const ProbePoint &point : sampled(points)) {
    Result<std::vector<Entry>> entries = listAt(executor, compilation, point);
    if (entries) {
      for (Entry &entry : TRY(entriesShownAfter(executor, compilation, points, point)))
        if (!isAmong(entry, *entries))
          entries->push_back(std::move(entry));
      TRY(markCallees(executor.trace(), compilation, *entries));
      return asSiblings(std::move(*entries));
    }
    const ErrorKind kind = entries.error().kind;
    if (kind == ErrorKind::Cancelled)
      return entries;
    if (!refusal || (kind == ErrorKind::BadInput && refusal->kind != kind))
      refusal = entries.error();
  }
  return tl::unexpected(
      refusal.value_or(Error{ErrorKind::Unsupported, "its stages are all Machine IR"}));
}

Result<std::vector<Entry>> laterEntries(const CachedExecutor &executor,
                                        const StageSpan &compilation, int stage,
                                        const std::vector<Entry> &known) {
  std::vector<ProbePoint> points = pointsOf(compilation);
  std::erase_if(points, [&](const ProbePoint &point) { return point.index() < stage; });
  for (const ProbePoint &point : sampled(points)) {
    std::vector<Entry> entries = TRY(listIfReadable(executor, compilation, point));
    std::erase_if(entries, [&](const Entry &entry) {
      return isAmong(entry, known) || !entry.signature.refusal.empty();
    });
    for (Entry &entry : entries)
      entry.isPiece = true;
    if (!entries.empty())
      return asSiblings(std::move(entries));
  }
  return {};
}

} // namespace irscope::bisection
