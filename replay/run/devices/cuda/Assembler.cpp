#include "replay/run/devices/cuda/Assembler.h"

#include "replay/bundle/PtxVersion.h"

#include <array>
#include <cerrno>
#include <cstring>

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irscope {
namespace {

constexpr size_t quotedBytes = 240;

/// It has no name, so nothing is left behind. A child inherits it.
class MemoryFile {
public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

  bool write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
      if (count < 0)
        return false;
      bytes.remove_prefix(count);
    }
    return true;
  }

  std::string read() const {
    std::string bytes(std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0), '\0');
    bytes.resize(std::max<ssize_t>(pread(descriptor_, bytes.data(), bytes.size(), 0), 0));
    return bytes;
  }

private:
  int descriptor_ = memfd_create("irscope", 0);
};

Result<std::string> runPtxas(const std::filesystem::path &ptxas, std::string_view ptx,
                             const std::string &architecture) {
  const MemoryFile source;
  const MemoryFile cubin;
  const MemoryFile complaints;
  if (!source.write(ptx))
    return fail(ErrorKind::Unsupported, "cannot hand the PTX to it: {}", std::strerror(errno));
  std::array<std::string, 5> words{ptxas, "-arch=" + architecture, source.path(), "-o",
                                   cubin.path()};
  std::array<char *, words.size() + 1> arguments{};
  for (size_t index = 0; index < words.size(); ++index)
    arguments[index] = words[index].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, complaints.descriptor(), stream);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    return fail(ErrorKind::Unsupported, "cannot start it: {}", std::strerror(error));
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status == 0)
    return cubin.read();
  const std::string text = complaints.read();
  return fail(ErrorKind::Unsupported, "{}",
              text.empty() ? "it failed" : text.substr(0, std::min(text.find('\n'), quotedBytes)));
}

} // namespace

std::string cudaReleaseFor(int ptxVersion) {
  // CUDA 12.6 brought no new version.
  const int minor = (ptxVersion % 10) + (ptxVersion >= 86 && ptxVersion < 90 ? 1 : 0);
  return fmt::format("{}.{}", (ptxVersion / 10) + 4, minor);
}

Result<std::string> assemble(const std::filesystem::path &ptxas, std::string_view ptx,
                             const std::string &architecture) {
  const Result<std::string> cubin = runPtxas(ptxas, ptx, architecture);
  const auto older = cubin ? std::nullopt : restatedForPtxas(ptx, cubin.error().message);
  return older ? runPtxas(ptxas, *older, architecture) : cubin;
}

} // namespace irscope
