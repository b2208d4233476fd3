#pragma once

#include "core/support/Result.h"

#include <map>
#include <string>
#include <string_view>

/// What `irscope-run serve` is told. docs/internals/bundle-format.md has the protocol.
namespace irscope {

/// Its first message, which says that it has started and is no longer in a queue.
inline constexpr std::string_view sessionGreeting = "irscope-run " IRSCOPE_VERSION;

struct SessionRequest {
  std::string device;
  double timeoutSeconds = 0;
  /// As encodeJob() gives it.
  std::string job;
};

/// Leaves out of each request the blobs that its RequestReader has already.
class RequestWriter {
public:
  explicit RequestWriter(size_t keptBytes = size_t{1} << 30) : limitBytes_(keptBytes) {}

  Result<std::string> write(const SessionRequest &request);

private:
  size_t limitBytes_;
  /// By hash, with their sizes.
  std::map<std::string, size_t> sent_;
};

class RequestReader {
public:
  /// Fails with BadInput on damaged bytes.
  Result<SessionRequest> read(std::string_view bytes);

private:
  std::map<std::string, std::string> kept_;
};

} // namespace irscope
