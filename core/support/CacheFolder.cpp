#include "core/support/CacheFolder.h"

#include "core/support/Hash.h"
#include "core/support/OutputFiles.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace irscope {
namespace {

namespace fs = std::filesystem;

/// What an entry ends with. Before it stand the sources' paths, each ended by a zero byte.
struct Footer {
  static constexpr uint64_t ownMagic = 0x3145484341435249; // "IRCACHE1"

  uint64_t sourceBytes = 0;
  uint64_t magic = ownMagic;
  uint64_t checksum = 0;
};

/// Of a file's first `size` bytes. It covers the name, so that no file can stand in for another.
uint64_t checksumOf(const std::string &name, std::istream &file, uint64_t size) {
  constexpr size_t chunkBytes = 256 << 10;
  uint64_t checksum = hashText(name);
  file.seekg(0);
  for (std::string chunk; size > 0 && file; size -= chunk.size()) {
    chunk.resize(std::min<uint64_t>(size, chunkBytes));
    file.read(chunk.data(), std::ssize(chunk));
    checksum = mixHash(checksum, hashText(chunk));
  }
  return checksum;
}

/// All that follows the contents, but for the checksum.
std::string sourceListOf(const std::vector<fs::path> &sources) {
  std::string bytes;
  for (const fs::path &source : sources)
    (bytes += source.string()) += '\0';
  const Footer footer{bytes.size()};
  return bytes.append(reinterpret_cast<const char *>(&footer), offsetof(Footer, checksum));
}

std::string_view bytesOf(const uint64_t &number) {
  return {reinterpret_cast<const char *>(&number), sizeof number};
}

/// An entry as far as its end describes it.
struct Layout {
  uint64_t contentBytes = 0;
  uint64_t checkedBytes = 0;
  Footer footer;
};

std::optional<Layout> layoutOf(std::istream &file) {
  Footer footer;
  const std::streamoff start = file.seekg(-std::streamoff{sizeof footer}, std::ios::end).tellg();
  if (!file.read(reinterpret_cast<char *>(&footer), sizeof footer) ||
      footer.magic != Footer::ownMagic || footer.sourceBytes > static_cast<uint64_t>(start))
    return std::nullopt;
  return Layout{start - footer.sourceBytes, start + offsetof(Footer, checksum), footer};
}

/// None for a damaged entry.
std::optional<Layout> checkedLayoutOf(std::istream &file, const std::string &name) {
  const std::optional<Layout> layout = layoutOf(file);
  return layout && checksumOf(name, file, layout->checkedBytes) == layout->footer.checksum
             ? layout
             : std::nullopt;
}

bool hasItsSources(const fs::path &entry) {
  std::ifstream file(entry, std::ios::binary);
  const std::optional<Layout> layout = layoutOf(file);
  if (!layout)
    return false;
  file.seekg(layout->contentBytes);
  std::string source;
  for (uint64_t read = 0; read < layout->footer.sourceBytes && std::getline(file, source, '\0');
       read += source.size() + 1)
    if (access(source.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
      return false;
  return true;
}

/// The kernel's own stamps are too coarse to tell one use from the next.
void markUsed(const fs::path &entry) {
  std::error_code ignored;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
}

/// Also removes the drafts that a killed process has left.
std::vector<fs::path> entriesIn(const fs::path &folder) {
  constexpr size_t nameDigits = 16;
  const fs::file_time_type stale = fs::file_time_type::clock::now() - std::chrono::minutes(10);
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    const std::string name = file->path().filename();
    std::error_code gone;
    if (std::min(name.find_first_not_of("0123456789abcdef"), name.size()) >= nameDigits)
      entries.push_back(file->path());
    else if (name.starts_with(OutputFiles::draftPrefix) && file->last_write_time(gone) < stale)
      unlink(file->path().c_str());
  }
  return entries;
}

Result<void> makePrivateFolder(const fs::path &folder) {
  std::error_code absent;
  if (fs::is_directory(folder, absent))
    return {};
  if (folder.has_relative_path() && folder.has_parent_path())
    TRY(makePrivateFolder(folder.parent_path()));
  if (mkdir(folder.c_str(), 0700) == 0)
    return {};
  const int reason = errno;
  if (fs::is_directory(folder, absent))
    return {};
  return fail(ErrorKind::Environment,
              "{}: cannot create the cache folder: {}; set XDG_CACHE_HOME to a writable one",
              folder.string(), std::strerror(reason));
}

} // namespace

Result<void> CacheFolder::closeToOthers(const fs::path &folder) {
  struct stat status{};
  if (stat(folder.c_str(), &status) != 0 || (status.st_mode & 077) == 0)
    return {};
  // Some file systems have no modes to change.
  if (chmod(folder.c_str(), 0700) != 0 && status.st_uid != geteuid())
    return fail(ErrorKind::Environment,
                "{}: the cache folder belongs to another user; set XDG_CACHE_HOME to your own",
                folder.string());
  for (const fs::path &entry : entriesIn(folder))
    if (lstat(entry.c_str(), &status) == 0 && S_ISREG(status.st_mode))
      chmod(entry.c_str(), 0600);
  return {};
}

Result<void> CacheFolder::prepare() const {
  TRY(makePrivateFolder(folder_));
  return closeToOthers(folder_);
}

std::optional<fs::path> CacheFolder::find(const std::string &name) const {
  Path entry = folder_ / name;
  std::ifstream file(entry, std::ios::binary);
  if (!checkedLayoutOf(file, name))
    return std::nullopt;
  markUsed(entry);
  return entry;
}

std::optional<std::string> CacheFolder::read(const std::string &name) const {
  std::ifstream file(folder_ / name, std::ios::binary);
  const std::optional<Layout> layout = checkedLayoutOf(file, name);
  if (!layout)
    return std::nullopt;
  markUsed(folder_ / name);
  std::string contents(layout->contentBytes, '\0');
  if (!file.seekg(0).read(contents.data(), std::ssize(contents)))
    return std::nullopt;
  return contents;
}

Result<void> CacheFolder::keep(const std::string &name, std::string_view contents) const {
  TRY(keep(name, {}, [&](const Path &draft) -> Result<void> {
    if (!(std::ofstream(draft, std::ios::binary) << contents << std::flush))
      return fail(ErrorKind::Environment, "{}: cannot write: {}", draft.string(),
                  std::strerror(errno));
    return {};
  }));
  return {};
}

Result<fs::path> CacheFolder::keep(const std::string &name, const std::vector<Path> &sources,
                                   const Fill &fill) const {
  Path entry = folder_ / name;
  // Whatever else has come to stand there must not be written through, or get in the way.
  if (struct stat status{}; lstat(entry.c_str(), &status) == 0 &&
                            (!S_ISREG(status.st_mode) || (status.st_mode & S_IWUSR) == 0))
    std::remove(entry.c_str());
  OutputFiles files({}, OutputFiles::Access::OwnerOnly);
  TRY(files.addByName(entry, [&](const Path &draft) -> Result<void> {
    TRY(fill(draft));
    std::fstream file(draft, std::ios::in | std::ios::out | std::ios::binary | std::ios::ate);
    file << sourceListOf(sources);
    const std::streamoff size = file.tellp();
    const uint64_t checksum = checksumOf(name, file, size);
    if (!(file.seekp(size) << bytesOf(checksum) << std::flush))
      return fail(ErrorKind::Environment, "{}: cannot write: {}", entry.string(),
                  std::strerror(errno));
    return {};
  }));
  TRY(files.commit());
  markUsed(entry);
  return entry;
}

Result<void> CacheFolder::lend(const Fill &use) const {
  return OutputFiles({}, OutputFiles::Access::OwnerOnly).addByName(folder_ / "lent", use);
}

void CacheFolder::trim() const {
  std::vector<std::tuple<fs::file_time_type, uint64_t, Path>> entries;
  for (const Path &entry : entriesIn(folder_)) {
    // Another process may be removing it.
    std::error_code gone;
    if (const uint64_t size = fs::file_size(entry, gone); !gone)
      entries.emplace_back(fs::last_write_time(entry, gone), size, entry);
  }
  std::ranges::sort(entries, std::greater());
  uint64_t bytes = 0;
  for (size_t count = 0; const auto &[used, size, entry] : entries) {
    bytes += size;
    if (++count > 1 && (bytes > limits_.bytes || count > limits_.entries))
      unlink(entry.c_str());
  }
}

void CacheFolder::forgetOrphans() const {
  for (const Path &entry : entriesIn(folder_))
    if (!hasItsSources(entry))
      unlink(entry.c_str());
}

} // namespace irscope
