#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace irscope {

/// A program that runs beside this one for as long as the object lives, with a socket for its
/// standard input and output. Unlike a QProcess it belongs to no thread.
class SocketChild {
public:
  /// `socketType` is SOCK_STREAM or SOCK_SEQPACKET. Where the program cannot start, the socket is
  /// at its end.
  SocketChild(const std::vector<std::string> &command, int socketType);
  ~SocketChild();
  SocketChild(const SocketChild &) = delete;
  SocketChild &operator=(const SocketChild &) = delete;

  int socket() const { return socket_; }
  /// 0 if it has not started.
  pid_t process() const { return process_; }
  /// What it has written to standard error.
  std::string errors() const;

private:
  int socket_ = -1;
  int errorFile_ = -1;
  pid_t process_ = 0;
};

} // namespace irscope
