#include "parser/source/TerminalCodes.h"

#include <re2/re2.h>

#include <utility>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;
/// A link holds its address.
constexpr size_t maxSequenceBytes = 4096;

} // namespace

std::string_view TerminalCodes::apply(std::string_view text, bool atEnd) {
  if (held_.empty() && returns_ == 0 && text.find('\x1b') == none && text.find('\r') == none) {
    followsLineFeed_ = text.empty() ? followsLineFeed_ : text.ends_with('\n');
    return text;
  }
  std::string ready = std::exchange(held_, {}).append(text);
  const size_t lastLine = std::max(ready.find_last_of("\r\n") + 1,
                                   ready.size() - std::min(ready.size(), maxSequenceBytes));
  if (const size_t escape = ready.find('\x1b', lastLine); escape != none && !atEnd) {
    held_ = ready.substr(escape);
    ready.resize(escape);
  }
  static const RE2 sequence(R"(\x1b(?:\[[0-9;:?]*[@-~]|\(B|\]8;[^\a\x1b\n]*(?:\a|\x1b\\)))");
  RE2::GlobalReplace(&ready, sequence, "");

  plain_.clear();
  endLines(ready);
  if (atEnd)
    plain_.append(std::exchange(returns_, 0), '\n');
  return plain_;
}

void TerminalCodes::endLines(std::string_view text) {
  while (!text.empty()) {
    const std::string_view run = text.substr(0, text.find('\r'));
    text.remove_prefix(std::max<size_t>(run.size(), 1));
    if (run.empty()) {
      ++returns_;
      continue;
    }
    // A progress bar starts with a return, so one at its end is its own, and no part of a CRLF.
    const bool endsBar = std::exchange(inBar_, false) && !hasCrLf_;
    if (run.starts_with('\n') ? endsBar : !followsLineFeed_)
      plain_.append(returns_, '\n');
    hasCrLf_ |= returns_ > 0 && run.starts_with('\n') && !endsBar;
    inBar_ = returns_ > 0 && followsLineFeed_ && run.find('\n') == none;
    returns_ = 0;
    plain_ += run;
    followsLineFeed_ = run.ends_with('\n');
  }
}

} // namespace irscope
