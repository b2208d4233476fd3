#pragma once

#include "core/support/Result.h"

#include <filesystem>
#include <memory>
#include <thread>

namespace irscope {

/// Runs a script's kernels on the emulator, one at a time, from a thread of its own.
///
/// Each connection to the Unix socket `emulator` is one launch. The request is a line of JSON, as
/// for launchFromJson() and with the `ptx` and Triton's `metadata`, and then the bytes of each
/// buffer. The reply is a line with what was `printed` and the count of `instructions`, and then
/// the buffers again; or else a line with an `error`, and whether it `isFault`. A client that hangs
/// up stops its kernel.
class EmulatorServer {
public:
  /// `folder` gets the socket, and must be closed to other users. `programFolder` is as for
  /// Workers.
  static Result<std::unique_ptr<EmulatorServer>> start(const std::filesystem::path &folder,
                                                       const std::filesystem::path &programFolder);
  /// Stops the kernel that is running.
  ~EmulatorServer();

private:
  explicit EmulatorServer(int listener) : listener_(listener) {}

  int listener_;
  std::jthread thread_;
};

} // namespace irscope
