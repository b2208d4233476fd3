#pragma once

#include "core/support/Result.h"
#include "parser/source/TextFilter.h"

#include <functional>
#include <string>
#include <vector>

namespace irscope {

class TextDecoder;

/// Undoes what saving did to one file of a log, and gives the text that the compiler printed, as
/// UTF-8. How the bytes are cut into chunks changes nothing. Not thread-safe.
class LogCleaner {
public:
  using Sink = std::function<Result<void>(std::string_view)>;
  using Notice = std::function<void(std::string)>;

  /// `onWarning` is told of a repair that rests on inference.
  explicit LogCleaner(Sink sink, const Notice &onWarning = [](const std::string &) {});
  ~LogCleaner();

  Result<void> feed(std::string_view bytes);
  Result<void> finish();

private:
  Result<void> clean(std::string_view block, bool atEnd);

  Sink sink_;
  /// Less than a block.
  std::string bytes_;
  std::unique_ptr<TextDecoder> decoder_;
  std::vector<std::unique_ptr<TextFilter>> filters_;
};

} // namespace irscope
