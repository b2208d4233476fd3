#include "replay/compile/iree/HostCalls.h"

#include <algorithm>
#include <map>

namespace irscope::iree {
namespace {

/// Whether a call binds one buffer twice, and may write it. A binding is `wo %buffer[...]` in
/// `stream`, and `(%buffer : type)[...]` in `hal`.
bool bindsBufferTwice(Tokens call) {
  std::map<std::string, bool> isWritten;
  for (size_t i = 1; i + 4 < call.size(); ++i) {
    const Token &before = call[i - 1];
    const bool inStream = before.is("ro") || before.is("wo") || before.is("rw");
    const bool inHal = before.is("(") && call[i + 3].is(")") && call[i + 4].is("[");
    if (call[i].kind != TokenKind::Value || (!inStream && !inHal))
      continue;
    const auto [known, isNew] =
        isWritten.emplace(valuesIn(call.subspan(i, 2))[0], !before.is("ro"));
    if (!isNew && (known->second || !before.is("ro")))
      return true;
  }
  return false;
}

/// HAL calls a dispatch by its number, so there any call may be of this one.
Result<bool> mayAlias(const StageTokens &stage, std::span<const Operation> operations,
                      const std::string &dispatch) {
  for (const Operation &op : operations) {
    const bool inHal = op.name.starts_with("hal.command_buffer.dispatch") ||
                       op.name.starts_with("hal.device.queue.dispatch");
    if (inHal || op.name == "stream.cmd.dispatch") {
      const std::vector<Token> call = TRY(stage.expand(op.tokens));
      const bool isNamed = std::ranges::any_of(call, [&](const Token &token) {
        return token.kind == TokenKind::Symbol && unquote(token.text) == dispatch;
      });
      if ((inHal || isNamed) && bindsBufferTwice(call))
        return true;
    }
    for (const Region &region : op.regions) {
      if (TRY(mayAlias(stage, region.operations, dispatch)))
        return true;
    }
  }
  return false;
}

} // namespace

Result<Caveats> caveatsOfRunningAlone(const StageTokens &stage, const Dispatch &dispatch) {
  Caveats caveats;
  const std::span<const Operation> operations = stage.outline().operations;
  if (TRY(mayAlias(stage, operations, dispatch.name)))
    caveats.push_back({CaveatKind::Dropped,
                       "the program binds one buffer twice, but in the replay of a dispatch no "
                       "bindings alias; --entry with the program's name binds them as it does",
                       {"llvm.noalias"}});
  if (dispatch.isEarly)
    caveats.push_back(
        {CaveatKind::Dropped,
         "the dispatch runs alone, with each tensor where its HAL bindings have it, so the results "
         "say nothing of its offsets or of the host's code",
         {"stream.binding.subspan", "flow.dispatch ", "stream.cmd.", "stream.async.",
          "stream.tensor."}});
  if (findNamed(operations, "hal.command_buffer.") || findNamed(operations, "hal.device.queue."))
    caveats.push_back(
        {CaveatKind::Dropped,
         "only the dispatch is replayed, and not the HAL code of the host, so the "
         "results say nothing of the passes that change that code; --entry with the program's name "
         "runs it",
         {"hal.allocator", "hal.buffer", "hal.command_buffer", "hal.device.queue", "hal.fence"}});
  return caveats;
}

} // namespace irscope::iree
