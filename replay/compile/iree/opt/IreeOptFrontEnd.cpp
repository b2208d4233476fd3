#include "replay/compile/iree/opt/IreeOptFrontEnd.h"

#include "core/ir/mlir/MlirOutline.h"
#include "replay/compile/UsedPasses.h"
#include "replay/compile/iree/IreeFrontEnd.h"
#include "replay/compile/iree/opt/OptLowerings.h"
#include "replay/compile/iree/opt/OptText.h"
#include "replay/compile/upstream/UpstreamFrontEnd.h"

#include <algorithm>

namespace irscope::iree {
namespace {

using Entries = Result<std::vector<Signature>>;

bool recognizes(std::string_view stage) {
  if (ireeFrontEnd.recognizes(stage))
    return true;
  const auto has = [&](std::string_view text) { return stage.find(text) != stage.npos; };
  if (!has("torch.") && !has("hlo.") && !has("tosa."))
    return false;
  const Result<Outline> outline = outlineMlir(stage);
  return outline && !chooseLowering(*outline).cause.empty();
}

/// The one that needs no `iree-opt`.
const FrontEnd &ownFrontEnd(std::string_view stage) {
  return ireeFrontEnd.recognizes(stage) ? ireeFrontEnd : upstreamFrontEnd;
}

/// Whether the generic form could make a difference.
bool isWorthReprinting(const Outline &stage) {
  const auto isOfVm = [](const Token &token) { return token.is("vm.module"); };
  return !std::ranges::all_of(stage.operations, &Operation::generic) &&
         std::ranges::none_of(stage.tokens, isOfVm);
}

/// Asks `ask` about what `iree-opt` makes of a stage that irscope itself has met with `refusal`.
template <typename Ask>
auto askAfterOpt(std::string_view stage, const Error &refusal, const Ask &ask)
    -> decltype(ask(stage)) {
  const Result<Outline> outline = outlineMlir(stage);
  if (refusal.kind != ErrorKind::Unsupported || !outline)
    return tl::unexpected(refusal);
  const OptLowering lowering = chooseLowering(*outline);
  const std::optional<std::string> program = findIreeOpt();
  // For the rest, and for TOSA, which is upstream's too, the first refusal says more.
  const bool isNeeded = !lowering.cause.empty() && !lowering.cause.starts_with("tosa.");
  if (!program && isNeeded)
    return fail(ErrorKind::Unsupported,
                "cannot replay `{}` without IREE's iree-opt: put the one that belongs to your "
                "iree-compile on PATH, or name it in IREE_OPT",
                lowering.cause);
  if (!program && !lowering.cause.empty())
    return fail(ErrorKind::Unsupported, "{}; for a log of IREE's, put its iree-opt on PATH",
                refusal.message);
  if (!program || (lowering.cause.empty() && !isWorthReprinting(*outline)))
    return tl::unexpected(refusal);

  const TextLines lines(stage);
  const Result<std::string> printed =
      runIreeOpt(*program, inputForOpt(*outline, lines), lowering.job);
  if (!printed && isNeeded)
    return fail(ErrorKind::Unsupported,
                "{} cannot lower the stage: {}; if another release printed the log, name its "
                "iree-opt in IREE_OPT",
                *program, printed.error().message);
  if (!printed)
    return tl::unexpected(refusal);
  auto answer = ask(withOutputOfOpt(*outline, lines, *printed));
  if (!answer && !isNeeded)
    return tl::unexpected(refusal);
  return answer;
}

Entries listEntries(std::string_view stage, bool all) {
  const auto list = [all](const FrontEnd &frontEnd, std::string_view text) {
    return (all && frontEnd.findAllEntries ? frontEnd.findAllEntries : frontEnd.findEntries)(text);
  };
  const auto listLowered = [&](std::string_view text) { return list(ireeFrontEnd, text); };
  Entries own = list(ownFrontEnd(stage), stage);
  if (!own)
    return askAfterOpt(stage, own.error(), listLowered);
  const auto isCallable = [](const Signature &each) { return each.refusal.empty(); };
  if (std::ranges::all_of(*own, isCallable))
    return own;
  const Entries more = askAfterOpt(stage, {ErrorKind::Unsupported, ""}, listLowered);
  return more && std::ranges::count_if(*more, isCallable) > std::ranges::count_if(*own, isCallable)
             ? more
             : own;
}

Result<Bundle> compile(std::string_view stage, const CompileOptions &options) {
  Result<Bundle> own = recordUsedPasses([&] { return ownFrontEnd(stage).compile(stage, options); });
  if (own)
    return own;
  return recordUsedPasses([&] {
    return askAfterOpt(stage, own.error(),
                       [&](std::string_view text) { return ireeFrontEnd.compile(text, options); });
  });
}

} // namespace
} // namespace irscope::iree

const irscope::FrontEnd irscope::ireeOptFrontEnd{
    .recognizes = iree::recognizes,
    .findEntries = [](std::string_view stage) { return iree::listEntries(stage, false); },
    .compile = iree::compile,
    .findAllEntries = [](std::string_view stage) { return iree::listEntries(stage, true); },
    .findDependencies = iree::filesOfIreeOpt,
    .layOut = [](std::string_view stage,
                 const KeptCall &call) { return ireeFrontEnd.layOut(stage, call); }};
