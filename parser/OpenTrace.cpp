#include "parser/OpenTrace.h"

#include "parser/UserFolders.h"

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

/// All that a cached trace depends on. No program can set the change time back.
std::string stampOf(const fs::path &log, const struct stat &file) {
  return fmt::format("{} {} {}.{} {}.{} {} {:x} {}", file.st_ino, file.st_size, file.st_mtim.tv_sec,
                     file.st_mtim.tv_nsec, file.st_ctim.tv_sec, file.st_ctim.tv_nsec, readerDigest,
                     hashText(userWrappers()), log.string());
}

} // namespace

Result<std::shared_ptr<const Trace>> openTrace(const fs::path &path, const IngestOptions &options) {
  struct stat file{};
  const bool isFile = path != "-" && stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode);
  if (isFile && isDatabase(path))
    return Trace::open(path);

  const fs::path folder = cacheFolder() / "traces";
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    return fail(ErrorKind::Environment,
                "{}: cannot create the cache folder: {}; set XDG_CACHE_HOME to a writable one",
                folder.string(), error.message());

  if (!isFile) {
    // A pipe cannot be read twice, so its trace lasts only while it is open.
    const fs::path once = folder / fmt::format("pipe-{:08x}.irdb", std::random_device()());
    TRY(ingest(path, once, options));
    auto trace = Trace::open(once);
    fs::remove(once, error);
    return trace;
  }

  // One trace for each path, so that a log that is rewritten all day does not fill the disk.
  const fs::path cached =
      folder / fmt::format("{:016x}.irdb", hashText(fs::canonical(path, error).string()));
  const std::string stamp = stampOf(path, file);
  if (auto trace = Trace::open(cached); trace && (*trace)->stamp() == stamp)
    return trace;
  TRY(ingest(path, cached, options, stamp));
  return Trace::open(cached);
}

} // namespace irscope
