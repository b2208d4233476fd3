#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace irscope {

/// How a message of irscope-run speaks of a line of the stage. It has only the PTX, so the driver
/// puts the stage's operation in the place of each mention.
struct LineMention {
  uint32_t line = 0;
  /// The PTX statement. Without one, the mention is an aside to what the message has just named.
  std::string_view statement;
};

/// "`ld.u32 %r1, [%rd2]` (from line 7 of the stage)", or " (at line 7 of the stage)". An aside
/// about line 0 is empty.
std::string spell(const LineMention &mention);

std::string replaceMentions(std::string_view message,
                            const std::function<std::string(const LineMention &)> &replacementOf);
std::string withoutMentions(std::string_view message);

/// 0 for none.
uint32_t firstLineMentionedIn(std::string_view message);

} // namespace irscope
