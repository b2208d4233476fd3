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

Result<std::string> textOf(const Descriptor &file) {
  std::string text(lseek(file.number(), 0, SEEK_END), '\0');
  if (pread(file.number(), text.data(), text.size(), 0) != std::ssize(text))
    return fail(ErrorKind::Environment, "cannot read what a kernel printed: {}",
                std::strerror(errno));
  return text;
}

} // namespace

Result<CapturedOutput> captureOutput(const std::function<void()> &work) {
  // A pipe could fill and block the driver.
  const Descriptor printed(memfd_create("kernel output", MFD_CLOEXEC));
  const Descriptor errors(memfd_create("kernel errors", MFD_CLOEXEC));
  const Descriptor out(dup(STDOUT_FILENO));
  const Descriptor error(dup(STDERR_FILENO));
  if (printed.number() < 0 || errors.number() < 0 || out.number() < 0 || error.number() < 0)
    return fail(ErrorKind::Environment, "cannot capture what a kernel prints: {}",
                std::strerror(errno));

  sendOutputTo(printed, errors);
  work();
  sendOutputTo(out, error);
  CapturedOutput captured;
  captured.printed = TRY(textOf(printed));
  captured.errors = TRY(textOf(errors));
  return captured;
}

} // namespace irscope
