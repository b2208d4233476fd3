#include "core/support/ForkServer.h"

#include <array>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irscope {
namespace {

constexpr size_t descriptorLimit = 64;
constexpr size_t argumentBytes = 1 << 16;

struct alignas(cmsghdr) DescriptorRoom {
  std::array<char, CMSG_SPACE(descriptorLimit * sizeof(int))> bytes{};
};

struct Request {
  std::string arguments;
  std::vector<int> descriptors;
};

std::optional<Request> receive() {
  Request request{std::string(argumentBytes, '\0')};
  iovec data{request.arguments.data(), request.arguments.size()};
  DescriptorRoom room;
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = &room, .msg_controllen = sizeof room};
  const ssize_t size = recvmsg(STDIN_FILENO, &message, 0);
  const cmsghdr *header = size > 0 ? CMSG_FIRSTHDR(&message) : nullptr;
  if (header == nullptr)
    return std::nullopt;
  request.arguments.resize(size);
  request.descriptors.resize((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
  std::memcpy(request.descriptors.data(), CMSG_DATA(header), header->cmsg_len - CMSG_LEN(0));
  return request;
}

void reply(int socket, int number) {
  send(socket, &number, sizeof number, MSG_NOSIGNAL);
}

/// Returns only in the process of the run.
void superviseRun(int replies) {
  signal(SIGCHLD, SIG_DFL);
  const pid_t run = fork();
  if (run == 0) {
    // SIGIO ends the run when its client closes the socket, however that comes about.
    fcntl(replies, F_SETFD, FD_CLOEXEC);
    fcntl(replies, F_SETOWN, getpid());
    fcntl(replies, F_SETFL, O_ASYNC);
    reply(replies, getpid());
    return;
  }
  if (int status = 0; run > 0 && waitpid(run, &status, 0) == run)
    reply(replies, status);
  _exit(0);
}

std::vector<std::string> adopt(const Request &request) {
  auto descriptor = request.descriptors.begin() + 1;
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    dup2(*descriptor++, stream);
  std::vector<std::string> arguments;
  for (const char *at = request.arguments.c_str(); *at != '\0'; at += std::strlen(at) + 1)
    arguments.push_back(*at == 'F' ? "/dev/fd/" + std::to_string(*descriptor++) : at + 1);
  return arguments;
}

} // namespace

ForkServer::ForkServer(const std::vector<std::string> &command) : child_(command, SOCK_SEQPACKET) {}

bool ForkServer::send(const std::string &arguments, std::span<const int> descriptors) const {
  if (descriptors.size() > descriptorLimit || arguments.size() > argumentBytes)
    return false;
  iovec data{const_cast<char *>(arguments.data()), arguments.size()};
  DescriptorRoom room;
  const msghdr message{.msg_iov = &data,
                       .msg_iovlen = 1,
                       .msg_control = &room,
                       .msg_controllen = CMSG_SPACE(descriptors.size_bytes())};
  cmsghdr *header = CMSG_FIRSTHDR(&message);
  *header = {.cmsg_len = CMSG_LEN(descriptors.size_bytes()),
             .cmsg_level = SOL_SOCKET,
             .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), descriptors.data(), descriptors.size_bytes());
  return sendmsg(child_.socket(), &message, MSG_NOSIGNAL) > 0;
}

std::optional<std::vector<std::string>> serveForks() {
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  signal(SIGCHLD, SIG_IGN);
  while (const std::optional<Request> request = receive()) {
    if (fork() == 0) {
      superviseRun(request->descriptors.front());
      return adopt(*request);
    }
    for (const int descriptor : request->descriptors)
      close(descriptor);
  }
  return std::nullopt;
}

} // namespace irscope
