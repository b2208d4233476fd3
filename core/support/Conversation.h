#pragma once

#include "core/support/ChildProcess.h"
#include "core/support/SocketChild.h"

namespace irscope {

/// Exchanges messages with a program that stays. Each is its size, in eight bytes, then itself, and
/// then a line end, for which `srun` holds output back.
/// All failures are Environment or Cancelled, and leave it of no further use.
class Conversation {
public:
  explicit Conversation(const std::vector<std::string> &command);

  /// Whether the program has said something or has ended.
  bool hasNews() const;
  /// Sends the request, unless it is empty, and gives the next message.
  Result<std::string> ask(std::string_view request, const ChildLimits &limits);

private:
  SocketChild child_;
  std::string name_;
};

} // namespace irscope
