#include "record/triton/EmulatorServer.h"

#include "core/ir/IrLanguage.h"
#include "core/ir/SourceLocation.h"
#include "record/triton/KernelRunner.h"
#include "record/triton/LaunchJson.h"
#include "replay/bundle/LineMentions.h"

#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace irscope {
namespace {

using nlohmann::json;

class Connection {
public:
  explicit Connection(int socket) : socket_(socket) {}
  ~Connection() { close(socket_); }
  Connection(const Connection &) = delete;
  Connection &operator=(const Connection &) = delete;

  Result<std::string> readLine() {
    while (pending_.find('\n') == std::string::npos)
      TRY(receive());
    return read(pending_.find('\n') + 1);
  }

  Result<std::string> read(size_t byteCount) {
    while (pending_.size() < byteCount)
      TRY(receive());
    std::string bytes = std::exchange(pending_, pending_.substr(byteCount));
    bytes.resize(byteCount);
    return bytes;
  }

  /// A client that has gone is no failure of the recording.
  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t sent = send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR)
        return;
      bytes.remove_prefix(std::max<ssize_t>(sent, 0));
    }
  }

  /// Ends any wait on this connection. Any thread may call it.
  void hangUp() const { shutdown(socket_, SHUT_RDWR); }

  void awaitHangUp() const {
    pollfd watched{socket_, POLLRDHUP};
    while (poll(&watched, 1, -1) < 0 && errno == EINTR) {
    }
  }

private:
  Result<void> receive() {
    std::array<char, 1 << 16> chunk;
    const ssize_t received = recv(socket_, chunk.data(), chunk.size(), 0);
    if (received == 0 || (received < 0 && errno != EINTR))
      return fail(ErrorKind::Cancelled, "the request was cut short");
    pending_.append(chunk.data(), std::max<ssize_t>(received, 0));
    return {};
  }

  int socket_;
  std::string pending_;
};

/// The script has no stages yet, and its author knows only the Python.
std::string withSourceLines(std::string_view message, std::string_view ptx) {
  const TextLocations locations =
      irLanguage(Language::Ptx).findLocations(ptx).value_or(TextLocations());
  return replaceMentions(message, [&](const LineMention &mention) {
    const SourceLocation *source = locations.ofLine(static_cast<int>(mention.line));
    return withoutMentions(spell(mention)) +
           (source != nullptr ? fmt::format(" ({})", source->place().fileAndLine()) : "");
  });
}

Result<KernelRun> runRequest(Connection &client, KernelRunner &runner,
                             const std::stop_token &stop) try {
  const json request = json::parse(TRY(client.readLine()));
  const RecordedLaunch launch = launchFromJson(request);
  std::vector<std::string> buffers;
  buffers.reserve(launch.buffers.size());
  for (const LaunchBuffer &buffer : launch.buffers)
    buffers.push_back(TRY(client.read(buffer.byteCount)));
  const std::string ptx = request.at("ptx");
  Result<KernelRun> run = runner.run(ptx, request.at("metadata").dump(), launch, buffers, stop);
  if (run && run->error)
    run->error->message = withSourceLines(run->error->message, ptx);
  return run;
} catch (const std::exception &error) {
  return fail(ErrorKind::Environment, "cannot run the launch: {}", error.what());
}

void serve(Connection &client, KernelRunner &runner) {
  std::stop_source gone;
  const std::jthread watcher([&] {
    client.awaitHangUp();
    gone.request_stop();
  });
  KernelRun run;
  if (Result<KernelRun> tried = runRequest(client, runner, gone.get_token()))
    run = std::move(*tried);
  else
    run.error = tried.error();

  json reply{{"printed", run.printed}, {"instructions", run.instructions}};
  if (run.error)
    reply.update({{"error", run.error->message}, {"isFault", run.error->kind == ErrorKind::Fault}});
  client.write(reply.dump(-1, ' ', false, json::error_handler_t::replace) + '\n');
  for (const std::string &buffer : run.buffers)
    client.write(buffer);
  client.hangUp();
}

void acceptClients(const std::stop_token &stop, int listener, KernelRunner runner) {
  const std::stop_callback stopListening(stop, [&] { shutdown(listener, SHUT_RDWR); });
  while (!stop.stop_requested()) {
    const int socket = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    if (socket < 0)
      continue;
    Connection client(socket);
    const std::stop_callback stopServing(stop, [&] { client.hangUp(); });
    serve(client, runner);
  }
}

} // namespace

Result<std::unique_ptr<EmulatorServer>>
EmulatorServer::start(const std::filesystem::path &folder,
                      const std::filesystem::path &programFolder) {
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::unique_ptr<EmulatorServer> server(new EmulatorServer(listener));
  // The folder's own path may be too long for a socket's address.
  const int opened = open(folder.c_str(), O_PATH | O_CLOEXEC);
  sockaddr_un address{AF_UNIX};
  fmt::format_to(address.sun_path, "/proc/self/fd/{}/emulator", opened);
  const bool listens =
      bind(listener, reinterpret_cast<const sockaddr *>(&address), sizeof address) == 0 &&
      listen(listener, SOMAXCONN) == 0;
  const int reason = errno;
  close(opened);
  if (!listens)
    return fail(ErrorKind::Environment,
                "cannot make a socket in {}: {}; set TMPDIR to another folder", folder.string(),
                std::strerror(reason));
  server->thread_ = std::jthread(acceptClients, listener, KernelRunner(programFolder));
  return server;
}

EmulatorServer::~EmulatorServer() {
  thread_ = {};
  close(listener_);
}

} // namespace irscope
