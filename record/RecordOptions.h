#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// What `--compiler` takes: the name of each CompilerTool, and `script` for none.
std::vector<std::string> recordedKinds();

struct RecordOptions {
  /// A program and its arguments. It must come from the user, never from a trace.
  std::vector<std::string> command;
  /// Takes the command's place, for a Python that runs already. It gets the folder that holds the
  /// package `irscope_record`, which that Python is to import, and returns when the work is done.
  std::function<void(const std::filesystem::path &)> attach;
  /// Where it runs; empty for this process's folder.
  std::filesystem::path folder;
  /// One of recordedKinds(); empty to recognise the program.
  std::string compiler;

  /// The GPU that a script's kernels are compiled for where there is none: `sm_80`, or empty.
  std::string architecture;
  /// The most launches to keep of each compiled kernel.
  int launchesPerKernel = 2;
  /// The most bytes of distinct tensors to keep, over all launches.
  uint64_t tensorBytes = uint64_t{1} << 30;
  /// Also runs each kept launch in Triton's interpreter, as a reference from outside.
  bool interprets = false;
  /// Holds irscope's programs; empty for the folder of the running one.
  std::filesystem::path programFolder;

  /// Whether the command may read this process's standard input.
  bool hasInput = true;
  /// Take what the command itself prints. Without the first, its standard output is this process's.
  std::function<void(std::string_view)> onOutput;
  std::function<void(std::string_view)> onErrors;
  /// Called about ten times a second.
  std::function<void(uint64_t dumpCount, uint64_t logBytes)> onProgress;
  /// A stop request interrupts the command. What it had done by then is kept.
  std::stop_token stop;
};

} // namespace irscope
