#include "replay/driver/bisect/Entries.h"

#include "replay/driver/StageCompiler.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

/// Each listing costs a process.
constexpr size_t listingLimit = 12;

/// The first of the points, then some of the distinct ones, evenly spaced up to the last.
std::vector<Point> sampled(std::vector<Point> points) {
  if (!points.empty())
    points.front().distinct = true;
  std::erase_if(points, [](const Point &point) { return !point.distinct; });
  if (points.size() <= listingLimit)
    return points;
  std::vector<Point> picked;
  picked.reserve(listingLimit);
  for (size_t i = 0; i < listingLimit; ++i)
    picked.push_back(points[i * (points.size() - 1) / (listingLimit - 1)]);
  return picked;
}

/// Until the whole program has been dumped, an entry may exist unseen.
Result<int> firstStageOf(const Trace &trace, const Compilation &compilation,
                         const std::string &entry) {
  const int defining = TRY(firstStageDefining(trace, entry));
  for (const Stage *stage : compilation.stages)
    if (stage->index < defining && TRY(showsWholeProgram(trace, stage->index)))
      return defining;
  return 0;
}

Result<std::vector<Entry>> listAt(const Bench &bench, const Compilation &compilation,
                                  const Point &point) {
  const CompileRequest request = bench.compileRequest(point.stage, point.side);
  StageCompiler compiler(bench.trace(), request);
  std::vector<Signature> signatures;
  if (request.entry.empty())
    signatures = TRY(compiler.entries());
  else
    signatures.push_back(TRY(compiler.chooseEntry()));
  if (signatures.empty())
    return fail(ErrorKind::Unsupported, "the stage has no function, kernel or dispatch");
  std::vector<Entry> entries;
  for (Signature &signature : signatures) {
    const int firstStage = TRY(firstStageOf(bench.trace(), compilation, signature.entry));
    entries.push_back({std::move(signature), point, std::min(firstStage, point.stage)});
  }
  return entries;
}

/// A stage that cannot be read lists nothing.
Result<std::vector<Entry>> listOthers(const Bench &bench, const Compilation &compilation,
                                      const Point &point, const std::vector<Entry> &known) {
  Result<std::vector<Entry>> listed = listAt(bench, compilation, point);
  if (!listed)
    return listed.error().kind == ErrorKind::Cancelled ? listed : std::vector<Entry>();
  std::erase_if(*listed, [&](const Entry &entry) {
    return std::ranges::any_of(
        known, [&](const Entry &each) { return each.signature.entry == entry.signature.entry; });
  });
  return listed;
}

std::vector<Entry> asSiblings(std::vector<Entry> entries) {
  const auto names = std::make_shared<std::set<std::string>>();
  for (Entry &entry : entries) {
    names->insert(entry.signature.entry);
    entry.family = names;
  }
  return entries;
}

/// The first point at which function dumps have shown every function that they will.
Result<Point> firstCompletePoint(const Trace &trace, const std::vector<Point> &points) {
  for (const Point &point : points)
    if (TRY(showsWholeProgram(trace, point.stage)))
      return point;
  return points.back();
}

} // namespace

Result<std::vector<Entry>> firstEntries(const Bench &bench, const Compilation &compilation) {
  const std::vector<Point> points = pointsOf(compilation);
  std::optional<Error> refusal;
  for (const Point &point : sampled(points)) {
    Result<std::vector<Entry>> entries = listAt(bench, compilation, point);
    if (entries) {
      const Point complete = TRY(firstCompletePoint(bench.trace(), points));
      if (complete.stage > point.stage)
        std::ranges::move(TRY(listOthers(bench, compilation, complete, *entries)),
                          std::back_inserter(*entries));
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

Result<std::vector<Entry>> laterEntries(const Bench &bench, const Compilation &compilation,
                                        int stage, const std::vector<Entry> &known) {
  std::vector<Point> points = pointsOf(compilation);
  std::erase_if(points, [&](const Point &point) { return point.index() < stage; });
  for (const Point &point : sampled(points))
    if (std::vector<Entry> entries = TRY(listOthers(bench, compilation, point, known));
        !entries.empty())
      return asSiblings(std::move(entries));
  return {};
}

} // namespace irscope::bisection
