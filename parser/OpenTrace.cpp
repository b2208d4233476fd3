#include "parser/OpenTrace.h"

#include "core/ir/Hash.h"
#include "parser/UserFolders.h"
#include "parser/input/DumpFolder.h"

#include <sys/stat.h>

#include <fstream>
#include <random>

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

/// Changes with any file at or under `path`: no program can set the change time back.
uint64_t versionOf(const fs::path &path) {
  const auto versionOfFile = [](const fs::path &file) {
    struct stat status{};
    stat(file.c_str(), &status);
    return hashText(fmt::format("{} {} {}.{} {}.{} {}", status.st_ino, status.st_size,
                                status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                status.st_ctim.tv_sec, status.st_ctim.tv_nsec, file.string()));
  };
  uint64_t version = versionOfFile(path);
  std::error_code notAFolder;
  if (fs::is_directory(path, notAFolder))
    for (const DumpFile &file : listDumpFolder(path).value_or(std::vector<DumpFile>()))
      version = mixHash(version, versionOfFile(file.path));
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

Result<fs::path> traceFolder() {
  fs::path folder = cacheFolder() / "traces";
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    return fail(ErrorKind::Environment,
                "{}: cannot create the cache folder: {}; set XDG_CACHE_HOME to a writable one",
                folder.string(), error.message());
  return folder;
}

bool canBeCached(const fs::path &log, const IngestOptions &options) {
  return canBeReadTwice(log) && (options.input.empty() || canBeReadTwice(options.input));
}

/// One trace for each path, so that a log that is rewritten all day does not fill the disk.
Result<fs::path> placeInCache(const fs::path &log, const IngestOptions &options) {
  std::error_code absent;
  return TRY(traceFolder()) / fmt::format("{:016x}{}.irdb",
                                          hashText(fs::canonical(log, absent).string()),
                                          options.input.empty() ? "" : "-input");
}

std::shared_ptr<const Trace> openIfCurrent(const fs::path &cached, const std::string &stamp) {
  const auto trace = Trace::open(cached);
  return trace && (*trace)->stamp() == stamp ? *trace : nullptr;
}

/// The trace lasts only while it is open.
Result<std::shared_ptr<const Trace>> ingestOnce(const fs::path &log, const IngestOptions &options) {
  const fs::path once =
      TRY(traceFolder()) / fmt::format("once-{:08x}.irdb", std::random_device()());
  TRY(ingest(log, once, options));
  auto trace = Trace::open(once);
  std::error_code ignored;
  fs::remove(once, ignored);
  return trace;
}

} // namespace

Result<std::shared_ptr<const Trace>> openTrace(const fs::path &path, const IngestOptions &options) {
  if (canBeReadTwice(path) && isDatabase(path)) {
    if (!options.input.empty())
      return fail(ErrorKind::BadInput,
                  "{}: a trace cannot take --input; give it when the log is ingested",
                  path.string());
    return Trace::open(path);
  }
  if (!canBeCached(path, options))
    return ingestOnce(path, options);
  const fs::path cached = TRY(placeInCache(path, options));
  const std::string stamp = stampOf(path, options.input);
  if (auto trace = openIfCurrent(cached, stamp))
    return trace;
  TRY(ingest(path, cached, options, stamp));
  return Trace::open(cached);
}

Result<std::shared_ptr<const Trace>> previewTrace(const fs::path &path,
                                                  const IngestOptions &options) {
  // Compressed, a log of this size can hold a hundred times as much.
  constexpr uint64_t smallBytes = 512 << 10;
  std::error_code isFolder;
  if (!canBeCached(path, options) || fs::file_size(path, isFolder) < smallBytes ||
      isDatabase(path) ||
      openIfCurrent(TRY(placeInCache(path, options)), stampOf(path, options.input)))
    return nullptr;
  return ingestOnce(path, options);
}

} // namespace irscope
