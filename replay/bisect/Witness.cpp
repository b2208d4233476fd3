#include "replay/bisect/Witness.h"

#include "core/support/Parallel.h"
#include "replay/bundle/Slice.h"
#include "replay/debug/StageCode.h"
#include "replay/driver/StageCompiler.h"

namespace irscope::bisection {
namespace {

Result<WrongOperation> findOperation(CachedExecutor &executor, const Witness &witness) {
  const std::array runs{&witness.good, &witness.bad};
  std::array<Slice, 2> slices;
  std::array<std::string, 2> texts;
  const auto slice = [&](size_t side) -> Result<void> {
    const auto &[point, code, control] = *runs[side];
    const Outcome outcome =
        TRY(executor.emulate(jobOf(withoutCaveats(*code), witness.inputs, control)));
    const bool isMeantToFail =
        runs[side] == &witness.bad && control.slice->kind == SliceCriterion::Kind::Fault;
    if (outcome.error && (outcome.slice.empty() || !isMeantToFail))
      return tl::unexpected(*outcome.error);
    if (outcome.fault && outcome.fault->otherLine != 0)
      return fail(ErrorKind::Unsupported, "a race is no fault of one operation");
    slices[side] = TRY(decodeSlice(outcome.slice));
    const CompileRequest request = executor.compileRequest(point.stage, point.side);
    texts[side] = TRY(StageCompiler(executor.trace(), request).module(code->signature.entry)).text;
    return {};
  };
  TRY(inParallel(runs.size(), slice, static_cast<int>(executor.width())));
  const ProbePoint &point = witness.bad.point;
  const auto code =
      TRY(StageCode::of(executor.trace(), point.stage, point.side, std::move(texts[1])));
  std::optional<WrongOperation> found = findWrongOperation(slices[0], slices[1], texts[0], *code);
  if (!found)
    return fail(ErrorKind::Unsupported,
                "no instruction that ran can be traced to a line of the stage");
  found->stage = point.stage;
  found->element = witness.element;
  return std::move(*found);
}

} // namespace

Result<void> nameOperation(CachedExecutor &executor, Bisection &bisection) {
  std::optional<Culprit> &culprit = bisection.entries.front().culprit;
  // A dispatch shows its fault in far fewer steps than the program that calls it.
  std::shared_ptr<const Witness> witness;
  for (EntryBisection &entry : bisection.entries) {
    if (!entry.culprit)
      continue;
    const auto own = std::exchange(entry.culprit->witness, nullptr);
    if (own && culprit && entry.culprit->firstBad == culprit->firstBad &&
        (!witness || own->steps < witness->steps / 4))
      witness = own;
  }
  if (!witness)
    return {};
  Result<WrongOperation> found = findOperation(executor, *witness);
  if (found)
    culprit->operation = std::move(*found);
  else if (found.error().kind == ErrorKind::Cancelled)
    return tl::unexpected(found.error());
  else
    bisection.caveats.push_back(
        {CaveatKind::Note, fmt::format("No operation is named: {}.", found.error().message)});
  return {};
}

} // namespace irscope::bisection
