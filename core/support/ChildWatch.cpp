#include "core/support/ChildWatch.h"

#include "core/support/Text.h"

#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iterator>

#include <unistd.h>

namespace irscope {
namespace {

using End = ChildResult::End;

uint64_t pageBytes() {
  return sysconf(_SC_PAGESIZE);
}

/// The memory that a process really holds, less mapped files such as LLVM's libraries. A limit on
/// address space would not do: a CUDA context reserves far more than it ever touches.
uint64_t residentBytes(pid_t process) {
  uint64_t reservedPages = 0;
  uint64_t residentPages = 0;
  uint64_t filePages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> reservedPages >> residentPages >>
      filePages;
  return residentPages > filePages ? (residentPages - filePages) * pageBytes() : 0;
}

/// Forks share most of their pages, so only the largest counts.
uint64_t largestResidentBytes(pid_t process) {
  uint64_t bytes = residentBytes(process);
  for (const pid_t child : childrenOf(process))
    bytes = std::max(bytes, residentBytes(child));
  return bytes;
}

uint64_t memoryLimitOf(const ChildLimits &limits) {
  return limits.memoryBytes != 0 ? limits.memoryBytes : sysconf(_SC_PHYS_PAGES) * pageBytes() / 2;
}

} // namespace

End watchChild(pid_t process, const ChildLimits &limits, const std::function<bool()> &goesOn,
               const std::function<uint64_t()> &outputBytes) {
  const auto start = std::chrono::steady_clock::now();
  End end = End::Exited;
  while (goesOn()) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (outputBytes() + largestResidentBytes(process) > memoryLimitOf(limits))
      end = End::OutOfMemory;
    else if (elapsed.count() > limits.timeoutSeconds)
      end = End::TimedOut;
    if (end != End::Exited || limits.stop.stop_requested()) {
      if (process != 0)
        signalTree(process, SIGKILL);
      break;
    }
  }
  return end;
}

std::vector<pid_t> childrenOf(pid_t process) {
  std::vector<pid_t> found;
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", process), gone);
       thread != std::filesystem::directory_iterator(); thread.increment(gone)) {
    std::ifstream children(thread->path() / "children");
    found.insert(found.end(), std::istream_iterator<pid_t>(children), {});
  }
  return found;
}

std::string describeEnd(const ChildResult &result, const ChildLimits &limits) {
  switch (result.end) {
  case End::Crashed:
    return fmt::format("crashed with signal {} ({})", result.code, strsignal(result.code));
  case End::TimedOut:
    return fmt::format("did not finish within {:g} s (--timeout raises the limit)",
                       limits.timeoutSeconds);
  case End::OutOfMemory:
    return fmt::format("needed more than {} MiB of memory (--memory raises the limit)",
                       memoryLimitOf(limits) >> 20);
  case End::Exited:
    break;
  }
  return fmt::format("exited with status {}", result.code);
}

std::string lastLinesOf(std::string_view text) {
  constexpr size_t lineCount = 20;
  constexpr size_t lineBytes = 300;
  const std::vector<std::string_view> lines = splitLines(trim(text));
  std::string tail;
  for (size_t i = lines.size() - std::min(lines.size(), lineCount); i < lines.size(); ++i)
    tail += fmt::format("\n  {}", lines[i].substr(0, lineBytes));
  return tail.empty() ? tail : "; it last said:" + tail;
}

} // namespace irscope
