#include "core/support/SocketChild.h"

#include "core/support/ChildProcess.h"
#include "core/support/Files.h"

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irscope {

SocketChild::SocketChild(const std::vector<std::string> &command, int socketType)
    : errorFile_(memfd_create("irscope", MFD_CLOEXEC)) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, socketType | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return;
  socket_ = ends[0];
  std::vector<char *> words(command.size() + 1);
  for (size_t index = 0; index < command.size(); ++index)
    words[index] = const_cast<char *>(command[index].c_str());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, stream == STDERR_FILENO ? errorFile_ : ends[1],
                                     stream);
  if (const int error =
          posix_spawnp(&process_, words.front(), &actions, nullptr, words.data(), environ)) {
    process_ = 0;
    dprintf(errorFile_, "cannot start %s: %s\n", words.front(), std::strerror(error));
  }
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
}

SocketChild::~SocketChild() {
  close(socket_);
  close(errorFile_);
  if (process_ == 0)
    return;
  // A killed `srun` would leave its job in the queue or on its node.
  signalTree(process_, SIGTERM);
  constexpr int patienceMs = 2000;
  for (int waited = 0; waitpid(process_, nullptr, WNOHANG) == 0; ++waited) {
    if (waited == patienceMs)
      signalTree(process_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

std::string SocketChild::errors() const {
  return readFile(fmt::format("/dev/fd/{}", errorFile_)).value_or("");
}

} // namespace irscope
