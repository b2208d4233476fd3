#include "parser/Header.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;

constexpr std::array<std::string_view, 7> notRuns{
    "IR Dump After Pattern Application", // MLIR's -debug
    "internal IR Dump",                  // Triton's snapshots within a pass
    "LLVM IR Dump //",                   // Triton's result
    " ignored ***",                      // LLVM's -print-changed, for pass managers
    " filtered out ***",
    "IR Pass PassManager<",
    "Adaptor invalidated ***",
};

} // namespace

bool mayBeHeader(std::string_view line) {
  const size_t start = line.find("IR");
  if (start == none)
    return false;
  size_t marker = line.find("IR Dump", start);
  for (const std::string_view other : {"*** IR Pass ", "*** IR Deleted ", "IR\u00a0Dump"})
    marker = marker == none ? line.find(other) : marker;
  // A string constant can hold anything.
  return marker != none &&
         (std::ranges::count(line.substr(0, marker), '"') % 2 == 0 ||
          line.find('"', marker) == none) &&
         std::ranges::none_of(notRuns,
                              [&](std::string_view text) { return memmem(line.data(), line.size(), text.data(), text.size()) != nullptr; });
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
