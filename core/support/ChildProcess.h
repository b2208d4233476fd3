#pragma once

#include "core/support/Result.h"

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace irscope {

class ForkServer;

/// An argument that the child sees as the path of a file with these bytes. The file lives in memory
/// and has no name, so nothing is left behind however either process ends.
struct FileArgument {
  std::string_view bytes;
};

struct ChildCommand {
  std::filesystem::path program;
  std::vector<std::variant<std::string, FileArgument>> arguments;
  std::string_view input;
  /// Otherwise only the last few megabytes of standard error are kept.
  bool keepsAllErrors = false;
  /// A running copy of the program, which is asked first. It takes the arguments from `servedFrom`
  /// on.
  const ForkServer *server = nullptr;
  size_t servedFrom = 0;
};

/// The first of `words`, which must not be empty, is a path or a program on PATH.
ChildCommand commandOf(const std::vector<std::string> &words);

struct ChildLimits {
  double timeoutSeconds = 60;
  /// Resident memory and output together; 0 for half of the machine's memory.
  uint64_t memoryBytes = 0;
  std::stop_token stop;
};

struct ChildResult {
  enum class End { Exited, Crashed, TimedOut, OutOfMemory };

  End end = End::Exited;
  /// The exit status, or the signal of a crash.
  int code = 0;
  std::string out;
  /// At most the last few megabytes.
  std::string err;
  /// How it ended, for a message: `ptxas crashed with signal 11 (...)`, then its last error lines.
  std::string report;

  bool succeeded() const { return end == End::Exited && code == 0; }
};

/// Signals a child of this process, and all that it has started.
void signalTree(pid_t process, int signal);

/// Runs a program to its end or to a limit, which also ends what it has started. The child dies
/// with its parent and leaves no core file. Fails with Environment where it cannot start, and with
/// Cancelled. Blocks; any thread may call it.
Result<ChildResult> runChild(const ChildCommand &command, const ChildLimits &limits);

} // namespace irscope
