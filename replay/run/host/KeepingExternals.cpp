// The functions through which a program keeps what it gives its dispatches; see KeptCalls.

#include "replay/bundle/KeptCalls.h"
#include "replay/run/host/Externals.h"

#include <algorithm>

namespace irscope {
namespace {

/// Later calls are not kept, and so run on made-up inputs.
constexpr size_t mostKeptBytes = size_t{1} << 30;

struct OpenCall {
  KeptCall call;
  /// The address and the size of each binding.
  std::vector<std::pair<uint64_t, uint64_t>> bindings;
};

Result<uint64_t> keepCall(const Call &call) {
  OpenCall open = std::exchange(call.runtime.state<OpenCall>(), {});
  auto &kept = call.runtime.state<KeptCalls>();
  if (std::ranges::count(kept.calls, open.call.callee, &KeptCall::callee) > 0)
    return 0;
  size_t keptBytes = 0;
  for (const std::string &buffer : kept.buffers)
    keptBytes += buffer.size();
  for (const auto &[address, size] : open.bindings) {
    const std::span<std::byte> bytes =
        TRY(call.runtime.memory().range(address, size, Access::Read, Actor::Runtime));
    const std::string_view contents(reinterpret_cast<const char *>(bytes.data()), bytes.size());
    const size_t number = std::ranges::find(kept.buffers, contents) - kept.buffers.begin();
    if (number == kept.buffers.size()) {
      keptBytes += size;
      if (keptBytes > mostKeptBytes)
        return 0;
      kept.buffers.emplace_back(contents);
    }
    open.call.bindings.push_back(number);
  }
  kept.calls.push_back(std::move(open.call));
  return 0;
}

} // namespace

void addKeepingExternals(ExternalTable &table) {
  const auto add = [&](std::string_view name, size_t arity, auto change) {
    table[std::string(name)] = {arity, [change](const Call &call) -> Result<uint64_t> {
                                  change(call.runtime.state<OpenCall>(), call);
                                  return 0;
                                }};
  };
  add(keepLetterName, 1,
      [](OpenCall &open, const Call &call) { open.call.callee += static_cast<char>(call[0]); });
  add(keepScalarName, 1, [](OpenCall &open, const Call &call) {
    open.call.scalars.push_back(static_cast<int32_t>(call[0]));
  });
  // The allocated address, the aligned address, the offset, the size and the stride.
  add(keepBindingName, 5, [](OpenCall &open, const Call &call) {
    open.bindings.emplace_back(call[1] + call[2], call[3]);
  });
  table[std::string(keepCallName)] = {0, keepCall};
}

} // namespace irscope
