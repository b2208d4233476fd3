#include "parser/OpenTrace.h"

#include "core/support/CacheFolder.h"
#include "core/support/Files.h"
#include "core/support/Hash.h"
#include "core/support/UserFolders.h"
#include "core/trace/TraceWriter.h"
#include "parser/source/DumpFolder.h"

#include <fstream>

namespace irscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view readerDigest =
#include "ReaderDigest.inc"
    ;

bool isDatabase(const fs::path &path) {
  std::string start(16, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return Trace::hasSignature(start);
}

/// Changes with any file at or under `path`.
uint64_t versionOf(const fs::path &path) {
  uint64_t version = hashText(stampOfFile(path));
  std::error_code notAFolder;
  if (fs::is_directory(path, notAFolder))
    for (const DumpFile &file : listDumpFolder(path).value_or(std::vector<DumpFile>()))
      version = mixHash(version, hashText(stampOfFile(file.path)));
  return version;
}

/// All that a cached trace depends on.
std::string stampOf(const fs::path &log, const fs::path &input) {
  return fmt::format("{:x} {:x} {:x} {}", versionOf(log), input.empty() ? 0 : versionOf(input),
                     hashText(userWrappers()), readerDigest);
}

bool canBeReadTwice(const fs::path &path) {
  std::error_code absent;
  return path != "-" && (fs::is_regular_file(path, absent) || fs::is_directory(path, absent));
}

CacheFolder traceCache() {
  return {cacheFolder() / "traces", {.bytes = uint64_t{2} << 30, .entries = 100}};
}

bool canBeCached(const fs::path &log, const IngestOptions &options) {
  return canBeReadTwice(log) && (options.input.empty() || canBeReadTwice(options.input));
}

std::vector<fs::path> sourcesOf(const fs::path &log, const IngestOptions &options) {
  std::error_code absent;
  std::vector sources{fs::canonical(log, absent)};
  if (!options.input.empty())
    sources.push_back(fs::canonical(options.input, absent));
  return sources;
}

/// One trace for each path, so that a log that is rewritten all day does not crowd out the others.
std::string nameInCache(const fs::path &log, const IngestOptions &options) {
  return fmt::format("{:016x}{}.irdb", hashText(sourcesOf(log, options).front().string()),
                     options.input.empty() ? "" : "-input");
}

std::shared_ptr<const Trace> openIfCurrent(const std::optional<fs::path> &cached,
                                           const std::string &stamp) {
  const auto trace = cached ? Trace::open(*cached).value_or(nullptr) : nullptr;
  return trace && trace->stamp() == stamp ? trace : nullptr;
}

/// The trace lasts only while it is open.
Result<std::shared_ptr<const Trace>> ingestOnce(const CacheFolder &cache, const fs::path &log,
                                                const IngestOptions &options) {
  const std::unique_ptr<TraceWriter> writer = TRY(buildTrace(log, cacheFolder(), options));
  std::shared_ptr<const Trace> trace;
  TRY(cache.lend([&](const fs::path &file) -> Result<void> {
    TRY(writer->copyTo(file));
    trace = TRY(Trace::open(file));
    return {};
  }));
  return trace;
}

} // namespace

Result<std::shared_ptr<const Trace>> openTrace(const fs::path &path, const IngestOptions &options) {
  const CacheFolder cache = traceCache();
  cache.forgetOrphans();
  if (canBeReadTwice(path) && isDatabase(path)) {
    if (!options.input.empty())
      return fail(ErrorKind::BadInput,
                  "{}: a trace cannot take --input; give it when the log is ingested",
                  path.string());
    return Trace::open(path);
  }
  TRY(cache.prepare());
  if (!canBeCached(path, options))
    return ingestOnce(cache, path, options);
  const std::string name = nameInCache(path, options);
  const std::string stamp = stampOf(path, options.input);
  if (auto trace = openIfCurrent(cache.find(name), stamp))
    return trace;
  const std::unique_ptr<TraceWriter> writer = TRY(buildTrace(path, cacheFolder(), options, stamp));
  auto trace = Trace::open(TRY(cache.keep(name, sourcesOf(path, options),
                                          std::bind_front(&TraceWriter::copyTo, writer.get()))));
  cache.trim();
  return trace;
}

Result<std::shared_ptr<const Trace>> previewTrace(const fs::path &path,
                                                  const IngestOptions &options) {
  // Compressed, a log of this size can hold a hundred times as much.
  constexpr uint64_t smallBytes = 512 << 10;
  std::error_code isFolder;
  if (!canBeCached(path, options) || fs::file_size(path, isFolder) < smallBytes || isDatabase(path))
    return nullptr;
  const CacheFolder cache = traceCache();
  TRY(cache.prepare());
  if (openIfCurrent(cache.find(nameInCache(path, options)), stampOf(path, options.input)))
    return nullptr;
  return ingestOnce(cache, path, options);
}

} // namespace irscope
