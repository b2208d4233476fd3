#include "core/query/source/SourceFile.h"

#include "core/support/Text.h"

#include <fstream>

namespace irscope {

Result<std::string> readSource(const Trace &trace, const std::string &file) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::path path = file;
  if (!fs::exists(path, error))
    path = fs::path(trace.sourceName()).parent_path() / file;
  if (file.find('\0') != std::string::npos || !fs::is_regular_file(path, error))
    return fail(ErrorKind::Unsupported, "{} is not a file on this machine", file);
  const uintmax_t byteCount = fs::file_size(path, error);
  if (error || byteCount > maxSourceBytes)
    return fail(ErrorKind::Unsupported, "{} is larger than {} MiB", file, maxSourceBytes >> 20);
  // Only the stated size is read: the kernel's own files state none, and may never end.
  std::string text(byteCount, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text)))
    return fail(ErrorKind::Unsupported, "{} cannot be read", file);
  if (text.find('\0') != std::string::npos)
    return fail(ErrorKind::Unsupported, "{} is not text", file);
  return text;
}

std::optional<std::string> sourceLineAt(const Trace &trace, const SourceFrame &frame) {
  const std::string text = readSource(trace, frame.file).value_or("");
  const std::vector<std::string_view> lines = splitLines(text);
  if (frame.line < 1 || frame.line > std::ssize(lines))
    return std::nullopt;
  std::string_view line = lines[frame.line - 1];
  takeSuffix(line, "\r");
  return std::string(line);
}

} // namespace irscope
