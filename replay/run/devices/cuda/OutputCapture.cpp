#include "replay/run/devices/cuda/OutputCapture.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace irscope {
namespace {

/// Owns a file descriptor, or the -1 of a call that failed.
class Descriptor {
public:
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor() { close(number_); }
  Descriptor(const Descriptor &) = delete;
  Descriptor &operator=(const Descriptor &) = delete;

  int number() const { return number_; }

private:
  int number_;
};

void sendOutputTo(const Descriptor &out, const Descriptor &error) {
  std::fflush(nullptr);
  dup2(out.number(), STDOUT_FILENO);
  dup2(error.number(), STDERR_FILENO);
}

} // namespace

Result<std::string> captureOutput(const std::function<void()> &work) {
  // A pipe could fill and block the driver.
  const Descriptor file(memfd_create("kernel output", MFD_CLOEXEC));
  const Descriptor out(dup(STDOUT_FILENO));
  const Descriptor error(dup(STDERR_FILENO));
  if (file.number() < 0 || out.number() < 0 || error.number() < 0)
    return fail(ErrorKind::Environment, "cannot capture what a kernel prints: {}",
                std::strerror(errno));

  sendOutputTo(file, file);
  work();
  sendOutputTo(out, error);

  std::string text(lseek(file.number(), 0, SEEK_END), '\0');
  if (pread(file.number(), text.data(), text.size(), 0) != std::ssize(text))
    return fail(ErrorKind::Environment, "cannot read what a kernel printed: {}",
                std::strerror(errno));
  return text;
}

} // namespace irscope
