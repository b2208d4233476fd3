#include "core/support/OutputFiles.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <random>
#include <span>
#include <utility>

namespace irscope {
namespace {

namespace fs = std::filesystem;

tl::unexpected<Error> cannotWrite(const fs::path &path, int reason) {
  return fail(ErrorKind::Environment, "{}: cannot write: {}", path.string(), std::strerror(reason));
}

std::optional<struct stat> statusOf(const fs::path &path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

std::pair<dev_t, ino_t> identityOf(const struct stat &status) {
  return {status.st_dev, status.st_ino};
}

/// Where a path leads.
struct Place {
  /// Absolute and free of links. It need not exist.
  fs::path path;
  /// For one of the process's open files, such as `/dev/stdout`.
  std::optional<int> descriptor;
};

Place placeOf(const fs::path &path) {
  constexpr int maxLinks = 40;
  std::error_code error;
  Place place{fs::absolute(path, error)};
  for (int links = 0; links < maxLinks; ++links) {
    const fs::path folder = fs::weakly_canonical(place.path.parent_path(), error);
    if (error)
      break;
    const std::string name = place.path.filename();
    place.path = folder / name;
    const fs::path target = fs::read_symlink(place.path, error);
    if (error)
      break;
    if (int number = 0;
        folder == fs::canonical("/proc/self/fd", error) &&
        std::from_chars(name.data(), name.data() + name.size(), number).ec == std::errc())
      place.descriptor = number;
    place.path = folder / target;
  }
  place.path = place.path.lexically_normal();
  return place;
}

} // namespace

/// An open file that keeps the reason for its first failure.
class OutputFiles::Descriptor {
public:
  explicit Descriptor(int number) : number_(number), failure_(number < 0 ? errno : 0) {}
  Descriptor(Descriptor &&other) noexcept
      : number_(std::exchange(other.number_, -1)), failure_(other.failure_) {}
  ~Descriptor() { close(); }

  int number() const { return number_; }
  int failure() const { return failure_; }

  void write(std::string_view bytes) {
    while (failure_ == 0 && !bytes.empty()) {
      if (const ssize_t count = ::write(number_, bytes.data(), bytes.size()); count >= 0)
        bytes.remove_prefix(count);
      else if (errno != EINTR)
        failure_ = errno;
    }
  }

  /// A network file system may report a full disk only here.
  void close() {
    if (number_ >= 0 && ::close(std::exchange(number_, -1)) != 0 && failure_ == 0)
      failure_ = errno;
  }

private:
  int number_;
  int failure_;
};

OutputFiles::OutputFiles(std::vector<Path> inputs, Access access)
    : inputs_(std::move(inputs)), access_(access) {
  std::ranges::replace(inputs_, Path("-"), Path("/dev/stdin"));
  surviveFileSizeLimit();
}

OutputFiles::~OutputFiles() {
  for (const Draft &draft : drafts_)
    unlink(draft.file.c_str());
  for (; !madeFolders_.empty(); madeFolders_.pop_back())
    rmdir(madeFolders_.back().c_str());
}

/// A folder's files may be links to files elsewhere, so each is looked at.
const std::set<std::pair<dev_t, ino_t>> &OutputFiles::inputFiles() {
  if (inputFiles_)
    return *inputFiles_;
  inputFiles_.emplace();
  const auto note = [&](const Path &file) {
    if (const auto status = statusOf(file); status && S_ISREG(status->st_mode))
      inputFiles_->insert(identityOf(*status));
  };
  for (const Path &input : inputs_) {
    note(input);
    std::error_code notAFolder;
    for (fs::recursive_directory_iterator
             file(input, fs::directory_options::skip_permission_denied, notAFolder),
         end;
         !notAFolder && file != end; file.increment(notAFolder))
      note(file->path());
  }
  return *inputFiles_;
}

Result<void> OutputFiles::check(const Path &path) {
  if (const auto status = statusOf(path); status && inputFiles().contains(identityOf(*status)))
    return fail(ErrorKind::BadInput, "{}: the output would overwrite its own input; choose another",
                path.string());
  std::error_code absent;
  for (const Path &input : inputs_) {
    if (!fs::is_directory(input, absent))
      continue;
    // Where standard output goes is the shell's doing, and is done.
    for (Place around = placeOf(path); !around.descriptor && around.path.has_relative_path();
         around.path = around.path.parent_path())
      if (fs::equivalent(around.path, input, absent))
        return fail(ErrorKind::BadInput,
                    "{}: the output would go into {}, the folder being read; choose another",
                    path.string(), input.string());
  }
  return {};
}

Result<void> OutputFiles::addFolder(const Path &folder) {
  TRY(check(folder));
  std::error_code error;
  Path reached;
  for (const Path &name : placeOf(folder).path) {
    if (reached /= name; !fs::is_directory(reached, error) && fs::create_directory(reached, error))
      madeFolders_.push_back(reached);
    if (error)
      return fail(ErrorKind::BadInput, "{}: cannot make the folder: {}", folder.string(),
                  error.message());
  }
  return {};
}

Result<OutputFiles::Descriptor> OutputFiles::open(const Path &path) {
  TRY(check(path));
  const auto opened = [&](int number) -> Result<Descriptor> {
    Descriptor file(number);
    if (file.failure() != 0)
      return cannotWrite(path, file.failure());
    return file;
  };
  const Place place = placeOf(path);
  if (place.descriptor)
    return opened(fcntl(*place.descriptor, F_DUPFD_CLOEXEC, 0));
  const std::optional<struct stat> old = statusOf(path);
  if (!old && errno != ENOENT)
    return cannotWrite(path, errno);
  if (old && !S_ISREG(old->st_mode))
    return opened(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  // A rename would take no heed of a file's being read-only.
  if (old && access(path.c_str(), W_OK) != 0 && errno != ENOENT)
    return cannotWrite(path, errno);

  std::random_device random;
  const Path draft =
      place.path.parent_path() / fmt::format("{}{:08x}{:08x}.tmp", draftPrefix, random(), random());
  const bool isPrivate = access_ == Access::OwnerOnly;
  Descriptor file = TRY(opened(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                      isPrivate || old ? 0600 : 0666)));
  drafts_.push_back({draft, place.path, old.has_value()});
  if (old && !isPrivate) {
    // What the old file's group may do is granted to no other group.
    const bool keepsGroup = fchown(file.number(), old->st_uid, old->st_gid) == 0 ||
                            fchown(file.number(), -1, old->st_gid) == 0;
    fchmod(file.number(), old->st_mode & (keepsGroup ? 0777 : 0707));
  }
  return file;
}

Result<void> OutputFiles::add(const Path &path, std::string_view bytes) {
  return addStream(path, [&](const Sink &sink) -> Result<void> {
    sink(bytes);
    return {};
  });
}

Result<void> OutputFiles::addStream(const Path &path,
                                    const std::function<Result<void>(const Sink &)> &produce) {
  constexpr size_t bufferBytes = 64 << 10;
  Descriptor file = TRY(open(path));
  std::string buffer;
  TRY(produce([&](std::string_view bytes) {
    if (buffer.size() + bytes.size() <= bufferBytes) {
      buffer += bytes;
      return;
    }
    file.write(buffer);
    file.write(bytes);
    buffer.clear();
  }));
  file.write(buffer);
  file.close();
  return file.failure() == 0 ? Result<void>() : cannotWrite(path, file.failure());
}

Result<void> OutputFiles::addByName(const Path &path,
                                    const std::function<Result<void>(const Path &)> &fill) {
  const size_t earlier = drafts_.size();
  TRY(open(path));
  if (drafts_.size() == earlier)
    return fail(ErrorKind::BadInput, "{}: cannot write here: not a regular file", path.string());
  return fill(drafts_.back().file);
}

Result<void> OutputFiles::commit() {
  // Only a new name can need room on the disk, and only that can be taken back.
  std::ranges::sort(drafts_, {}, &Draft::replaces);
  for (size_t i = 0; i < drafts_.size(); ++i) {
    if (std::rename(drafts_[i].file.c_str(), drafts_[i].place.c_str()) == 0)
      continue;
    const int reason = errno;
    for (const Draft &placed : std::span(drafts_).first(i))
      if (!placed.replaces)
        unlink(placed.place.c_str());
    return cannotWrite(drafts_[i].place, reason);
  }
  drafts_.clear();
  madeFolders_.clear();
  return {};
}

void surviveFileSizeLimit() {
  // Unlike SIG_IGN, a handler is not passed on to the programs that this one starts.
  std::signal(SIGXFSZ, [](int) {});
}

bool isStandardOutput(const fs::path &path) {
  return placeOf(path).descriptor == STDOUT_FILENO;
}

} // namespace irscope
