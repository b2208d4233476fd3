#include "parser/Ingest.h"

#include "core/store/Trace.h"
#include "parser/TraceBuilder.h"
#include "parser/UserFolders.h"

#include <cstdio>
#include <cstring>

namespace irscope {

namespace fs = std::filesystem;

Result<void> ingest(const fs::path &log, const fs::path &trace, const IngestOptions &options,
                    const std::string &stamp) {
  const bool fromStdin = log == "-";
  const std::string name = fromStdin ? "standard input" : log.string();
  const fs::path source = fromStdin ? "/dev/stdin" : log;
  std::error_code notAFile;
  if (fs::equivalent(source, trace, notAFile))
    return fail(ErrorKind::BadInput, "{}: the trace would overwrite its own log", trace.string());
  const std::unique_ptr<FILE, int (*)(FILE *)> opened(
      fromStdin ? nullptr : std::fopen(log.c_str(), "rbe"), std::fclose);
  FILE *const file = fromStdin ? stdin : opened.get();
  if (file == nullptr)
    return fail(ErrorKind::BadInput, "{}: cannot read: {}", name, std::strerror(errno));
  const uint64_t size = fs::file_size(source, notAFile);

  const std::unique_ptr<TraceWriter> writer = TRY(TraceWriter::create(trace));
  TraceBuilder builder(*writer);
  LogSplitter splitter(builder);
  std::string buffer(1 << 20, '\0');
  for (uint64_t bytesRead = 0; std::feof(file) == 0;) {
    if (options.stop.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    const std::string_view chunk(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file));
    if (std::ferror(file) != 0)
      return fail(ErrorKind::BadInput, "{}: cannot read: {}", name, std::strerror(errno));
    if (bytesRead == 0 && Trace::hasSignature(chunk))
      return fail(ErrorKind::BadInput, "{}: this is an SQLite database, not a log", name);
    TRY(splitter.feed(chunk));
    bytesRead += chunk.size();
    if (options.onProgress)
      options.onProgress(bytesRead, notAFile ? 0 : size);
  }
  TRY(splitter.finish());
  return builder.commit({name, stamp}, WrapperTable(userWrappers()), options.stop);
}

} // namespace irscope
