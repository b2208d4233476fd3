#pragma once

#include "core/support/SocketChild.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace irscope {

/// A program that loads its libraries once, and then forks for each run. So runs start at once, and
/// a crash still ends only one of them.
///
/// Its standard input is a socket of packets. A request has the run's arguments, each after a
/// letter and before a zero: `S` for a string, or `F` for the path of the next file. It comes with
/// these descriptors: a socket for the replies, the three standard streams, and the files. The
/// replies are two ints: the process of the run, then its wait status. compile_stage.py speaks this
/// too.
class ForkServer {
public:
  /// A program that cannot start gives a server that takes no request. It also ends by itself
  /// once no process holds its socket.
  explicit ForkServer(const std::vector<std::string> &command);

  /// Any thread, or fork of this process, may call it.
  bool send(const std::string &arguments, std::span<const int> descriptors) const;

private:
  SocketChild child_;
};

/// Serves requests until no client is left. Gives the arguments in the process of each run, and in
/// the end nothing. The program must have only one thread.
std::optional<std::vector<std::string>> serveForks();

} // namespace irscope
