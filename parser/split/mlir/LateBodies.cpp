#include "parser/split/mlir/LateBodies.h"

#include "core/support/Text.h"
#include "parser/split/BareIr.h"

#include <algorithm>

namespace irscope {

void LateBodies::noteDump(const RawDump &dump) {
  // IR that has not come after so many dumps was lost in some other way.
  constexpr int maxDumpsBetween = 1000;
  if (++dumpsSinceOwed_ > maxDumpsBetween)
    owedBodies_ = 0;
  if (dump.header.language != Language::Mlir || !dump.body.empty())
    return;
  if (owedBodies_++ == 0)
    firstLine_ = dump.line;
  dumpsSinceOwed_ = 0;
}

void LateBodies::noteOther(std::string_view text, int64_t line) {
  if (owedBodies_ == 0 || languageOfBareIr(text) != Language::Mlir)
    return;
  stretches_.set(firstLine_, line);
  const auto endsOperation = [](std::string_view each) { return each.starts_with('}'); };
  owedBodies_ -=
      std::clamp<int>(std::ranges::count_if(splitLines(text), endsOperation), 1, owedBodies_);
}

} // namespace irscope
