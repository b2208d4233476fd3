#include "core/support/Conversation.h"

#include "core/support/ChildWatch.h"

#include <cstring>

#include <poll.h>
#include <sys/socket.h>

namespace irscope {

Conversation::Conversation(const std::vector<std::string> &command)
    : child_(command, SOCK_STREAM), name_(std::filesystem::path(command.front()).filename()) {}

bool Conversation::hasNews() const {
  pollfd waiting{child_.socket(), POLLIN};
  return poll(&waiting, 1, 0) != 0;
}

Result<std::string> Conversation::ask(std::string_view request, const ChildLimits &limits) {
  // Text, as from a login script, reads as a size above this.
  constexpr uint64_t sizeLimit = uint64_t{1} << 40;
  uint64_t size = request.size();
  const std::string outgoing = request.empty()
                                   ? ""
                                   : std::string(reinterpret_cast<const char *>(&size), sizeof size)
                                         .append(request)
                                         .append(1, '\n');
  std::string_view unsent = outgoing;
  std::string incoming;
  std::vector<char> chunk(1 << 18);
  size = 0;
  const auto isWhole = [&] {
    return incoming.size() >= sizeof size && incoming.size() - sizeof size > size;
  };
  const auto goesOn = [&] {
    pollfd waiting{child_.socket(), static_cast<short>(unsent.empty() ? POLLIN : POLLIN | POLLOUT)};
    poll(&waiting, 1, childPollMs);
    if ((waiting.revents & POLLOUT) != 0)
      unsent.remove_prefix(std::max<ssize_t>(
          0, send(waiting.fd, unsent.data(), unsent.size(), MSG_NOSIGNAL | MSG_DONTWAIT)));
    if ((waiting.revents & ~POLLOUT) == 0)
      return true;
    const ssize_t count = recv(waiting.fd, chunk.data(), chunk.size(), 0);
    incoming.append(chunk.data(), std::max<ssize_t>(0, count));
    if (incoming.size() >= sizeof size)
      std::memcpy(&size, incoming.data(), sizeof size);
    return count > 0 && size < sizeLimit && !isWhole();
  };
  ChildResult result{watchChild(child_.process(), limits, goesOn, [&] { return incoming.size(); })};
  if (limits.stop.stop_requested())
    return fail(ErrorKind::Cancelled, "stopped");
  if (isWhole() && incoming.size() - sizeof size == size + 1)
    return incoming.substr(sizeof size, size);
  const std::string what = result.end != ChildResult::End::Exited ? describeEnd(result, limits)
                           : size >= sizeLimit || isWhole()
                               ? "printed something other than an answer"
                               : "ended without an answer";
  return fail(ErrorKind::Environment, "{} {}{}", name_, what, lastLinesOf(child_.errors()));
}

} // namespace irscope
