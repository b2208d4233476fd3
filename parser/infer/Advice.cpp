#include "parser/infer/Advice.h"

#include <fmt/core.h>

namespace irscope {

Advice::Advice(std::span<const LoggedDump> dumps) {
  for (const LoggedDump &dump : dumps)
    producer_.noteHeader(dump.header.argument.str(), dump.header.operation.str(),
                         dump.header.followsSuccess());
}

VerdictDraft Advice::unknown(std::string_view why, std::string_view remedy) const {
  const std::optional<OwnDumping> own = producer_.ownDumping();
  return VerdictDraft::unknown(fmt::format("{}; {}", why, own ? own->limit : remedy));
}

} // namespace irscope
