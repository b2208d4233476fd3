#pragma once

#include "replay/debug/Execution.h"
#include "replay/driver/Replay.h"

namespace irscope {

/// The operations behind one element of an output.
struct Chain {
  struct Link {
    /// How the link above it uses it.
    enum class Role : uint8_t { Value, Address, Condition };
    /// The last of its runs that the element depends on.
    Execution execution;
    Role role = Role::Value;
    /// The first link has 0.
    int depth = 0;
    /// The number of those runs.
    uint64_t count = 0;
  };

  /// `arg0[6]`, and its value after the run.
  std::string element;
  std::string value;
  bool isStored = false;
  /// A tree, each link before what it uses. Every operation stands once.
  std::vector<Link> links;
  /// The condition by which a thread did not store the element, though it had its address. The
  /// chain then starts there if nothing else stored it.
  std::optional<Execution> guard;
  Caveats caveats;
};

/// Replays a stage on the emulator, and follows the element at a row-major position of an output.
/// Blocks; any thread may call it.
Result<Chain> followElement(const Trace &trace, const ReplayRequest &request,
                            const std::string &output, const std::vector<uint64_t> &indices);

} // namespace irscope
