#include "parser/split/Mixing.h"

#include "core/support/Text.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

constexpr size_t tellingLines = 5;
constexpr size_t maxTags = 64;

/// The tag that starts a line, with its space: `[dialect-conversion:1] `.
std::string_view tagOf(std::string_view line) {
  constexpr size_t minTagBytes = 8;
  constexpr size_t maxTagBytes = 100;
  const size_t end = line.starts_with('[') ? line.substr(0, maxTagBytes).find("] ") : 0;
  return end >= minTagBytes && end < maxTagBytes ? line.substr(0, end + 2) : std::string_view();
}

} // namespace

std::optional<size_t> findMixedLine(std::string_view text) {
  std::set<std::string_view> tags;
  std::vector<size_t> mixed;
  const std::vector<std::string_view> lines = splitLines(text);
  for (size_t i = 0; i < lines.size() && mixed.size() < tellingLines; ++i) {
    const std::string_view own = tagOf(lines[i]);
    if (!own.empty() && tags.size() < maxTags)
      tags.insert(own);
    // Nested loggers put several tags at the start of a line.
    std::string_view rest = trim(lines[i]);
    while (!tagOf(rest).empty())
      rest = trim(rest.substr(tagOf(rest).size()));
    if (std::ranges::any_of(
            tags, [&](std::string_view tag) { return rest.find(tag) != std::string_view::npos; }))
      mixed.push_back(i);
  }
  return mixed.size() == tellingLines ? std::optional(mixed.front()) : std::nullopt;
}

int64_t MixingDetector::note(Sign sign, int64_t dumpLine) {
  firstLine_ = firstLine_ == 0 ? dumpLine : firstLine_;
  isProven_ |= sawInterruption_ && sign == Sign::Remainder;
  sawInterruption_ |= sign == Sign::Interruption;
  return isProven_ ? firstLine_ : 0;
}

} // namespace irscope
