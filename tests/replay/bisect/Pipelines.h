#pragma once

#include "tests/support/Paths.h"

#include <string>
#include <vector>

namespace irscope::test {

/// A real compile, cut into steps. Each is a process that reads the last one's output, so that a
/// fault can be planted between two.
struct Pipeline {
  std::string name;
  /// In programs/.
  std::string program;
  /// Each command is given its input, and `-o` with its output.
  std::vector<std::vector<std::string>> steps;
  /// What `bisect` needs to run the program.
  std::vector<std::string> options;
};

const std::vector<Pipeline> &pipelines();

/// Whether the pipeline's compiler is there.
bool isInstalled(const Pipeline &pipeline);

/// An edit to what a step's last pass leaves, both in its dump and in the next step's input.
struct Planting {
  size_t step = 0;
  /// A regular expression; its first match is replaced.
  std::string pattern;
  std::string replacement;
};

struct MadeLog {
  std::string path;
  /// The stage whose dump was edited.
  int plantedStage = 0;
};

/// Without a pattern, the log is sound.
MadeLog makeLog(const Pipeline &pipeline, const Planting &planting, const ScratchFolder &folder);

} // namespace irscope::test
