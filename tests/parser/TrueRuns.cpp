#include "tests/parser/TrueRuns.h"

#include <algorithm>

namespace irscope::test {

std::vector<TrueRun> trueRuns(const std::string &log) {
  constexpr std::string_view marker = "\n// -----// IR Dump ";
  const std::string text = "\n" + log;
  std::vector<TrueRun> open;
  std::vector<TrueRun> runs;
  for (size_t at = text.find(marker); at != std::string::npos;) {
    const size_t bodyStart = text.find('\n', at + 1) + 1;
    const size_t next = text.find(marker, bodyStart);
    std::string body = text.substr(bodyStart, std::min(next, text.size() - 1) - bodyStart);
    if (text.compare(at + marker.size(), 6, "Before") == 0) {
      if (!open.empty())
        open.back().hasNestedRuns = true;
      open.push_back({.before = std::move(body), .nestedInWrapper = !open.empty(), .start = at});
    } else {
      runs.push_back(std::move(open.back()));
      runs.back().after = std::move(body);
      open.pop_back();
    }
    at = next;
  }
  return runs;
}

} // namespace irscope::test
