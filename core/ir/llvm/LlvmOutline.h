#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace irscope {

struct LlvmFunction {
  std::string name;
  /// From the comments above it to the next function's.
  std::string_view text;
  bool hasBody = false;
};

/// LLVM IR cut at its functions. Joined, the parts are the text, which they point into.
struct LlvmOutline {
  /// The target, types and globals.
  std::string_view head;
  std::vector<LlvmFunction> functions;
  /// The attribute groups and metadata.
  std::string_view tail;
};

/// Takes any text. It relies on `define`, `declare` and a function's `}` starting their lines.
LlvmOutline outlineLlvm(std::string_view text);

/// The basic blocks of a function or of a loop's dump, each from its label to its last line.
std::vector<std::string_view> splitBlocks(std::string_view text);

/// Whether the text starts as a whole module does, not as a function or a loop.
bool startsLlvmModule(std::string_view text);

/// The name in `# Machine code for function f: IsSSA`; empty where the text starts otherwise.
std::string_view machineFunctionName(std::string_view text);

} // namespace irscope
