#include "parser/split/Header.h"

#include "core/producers/Producer.h"
#include "core/support/Text.h"

#include <re2/re2.h>

#include <algorithm>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;

/// Whether a line that is cut at its marker only looks like a header.
bool isNoRun(std::string_view lead, std::string_view rest) {
  return std::ranges::any_of(producers(), [&](const Producer &producer) {
    return producer.isNoHeader != nullptr && producer.isNoHeader(lead, trim(rest));
  });
}

} // namespace

bool mayBeHeader(std::string_view line) {
  const size_t start = line.find("IR");
  if (start == none)
    return false;
  size_t marker = line.find("IR Dump", start);
  for (const std::string_view other : {"*** IR Pass ", "*** IR Deleted ", "IR Before Last Pass "})
    marker = marker == none ? line.find(other) : marker;
  // A string constant can hold anything.
  return marker != none &&
         (std::ranges::count(line.substr(0, marker), '"') % 2 == 0 ||
          line.find('"', marker) == none) &&
         !isNoRun(line.substr(0, marker), line.substr(marker));
}

std::optional<HeaderMatch> findBrokenHeader(std::string_view line) {
  static const RE2 start(
      R"(^([^"]*?)(// -----//|// \*\*\*|(?:[;#] )?\*\*\*) IR Dump (After|Before) ?([\w:]*))");
  re2::StringPiece lead;
  re2::StringPiece opening;
  re2::StringPiece phase;
  re2::StringPiece pass;
  if (!RE2::PartialMatch(line, start, &lead, &opening, &phase, &pass))
    return std::nullopt;
  return HeaderMatch{
      lead.size(),
      line.size(),
      {.pass = pass.empty() ? "(unknown)" : std::string_view(pass.data(), pass.size()),
       .language = opening[0] == '/' ? Language::Mlir : Language::Llvm,
       .phase = phase == "Before" ? Phase::Before : Phase::After}};
}

std::optional<std::string_view> takeArgument(std::string_view &name) {
  const size_t open = name.ends_with(')') ? name.rfind(" (") : none;
  if (open == none || name.find_first_of(" ()", open + 2) != name.size() - 1)
    return std::nullopt;
  const std::string_view argument = name.substr(open + 2, name.size() - open - 3);
  name = name.substr(0, open);
  return argument;
}

} // namespace irscope
