#include "replay/driver/AnswerCache.h"

#include "core/Files.h"
#include "core/ir/Hash.h"

#include <algorithm>
#include <fstream>
#include <random>

#include <sys/stat.h>

namespace irscope {
namespace {

namespace fs = std::filesystem;

std::string digestOf(std::string_view bytes) {
  const ContentHash hash = ContentHash::of(bytes);
  return fmt::format("{:016x}{:016x}", hash.high, hash.low);
}

/// No program can set a file's change time back.
std::string stampOfFile(const fs::path &file) {
  struct stat status{};
  stat(file.c_str(), &status);
  return fmt::format("{} {} {} {}.{}\n", file.string(), status.st_ino, status.st_size,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string stampOf(const fs::path &path) {
  std::error_code error;
  if (!fs::is_directory(path, error))
    return stampOfFile(path);
  std::string stamp;
  for (fs::recursive_directory_iterator
           file(path, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && file != end; file.increment(error))
    // Python writes these whenever it first imports a module.
    if (!file->is_directory(error) && file->path().extension() != ".pyc")
      stamp += stampOfFile(*file);
  return stamp;
}

/// What a file starts with. It covers the name, so that no file can stand in for another.
std::string sealOf(const std::string &name, std::string_view answer) {
  return digestOf(name + digestOf(answer));
}

} // namespace

AnswerCache::AnswerCache(fs::path folder, const std::vector<std::string> &code, Limits limits)
    : folder_(std::move(folder)), limits_(limits) {
  for (const std::string &path : code)
    stamp_ = digestOf(stamp_ + stampOf(path));
}

AnswerCache::~AnswerCache() {
  if (untrimmedBytes_ > 0)
    trim();
}

std::string AnswerCache::nameOf(const std::vector<std::string_view> &question) const {
  std::string digests = stamp_;
  for (const std::string_view part : question)
    digests += digestOf(part);
  return digestOf(digests);
}

std::optional<std::string> AnswerCache::find(const std::vector<std::string_view> &question) {
  const std::string name = nameOf(question);
  Result<std::string> bytes = readFile(folder_ / name);
  const size_t sealBytes = name.size();
  if (!bytes || bytes->size() < sealBytes ||
      !bytes->starts_with(sealOf(name, std::string_view(*bytes).substr(sealBytes))))
    return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(folder_ / name, fs::file_time_type::clock::now(), ignored);
  ++foundCount_;
  return std::move(bytes->erase(0, sealBytes));
}

void AnswerCache::keep(const std::vector<std::string_view> &question, std::string_view answer) {
  if (answer.size() > limits_.bytes / 8)
    return;
  const std::string name = nameOf(question);
  const fs::path draft = folder_ / fmt::format("{}.{:08x}", name, std::random_device()());
  std::error_code error;
  fs::create_directories(folder_, error);
  if (std::ofstream(draft, std::ios::binary) << sealOf(name, answer) << answer << std::flush)
    fs::rename(draft, folder_ / name, error);
  fs::remove(draft, error);
  untrimmedBytes_ += name.size() + answer.size();
  if (untrimmedBytes_ > limits_.bytes / 8)
    trim();
}

void AnswerCache::trim() {
  untrimmedBytes_ = 0;
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> files;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error), end; !error && file != end;
       file.increment(error)) {
    // Another process may be removing it.
    std::error_code gone;
    if (const uint64_t size = file->file_size(gone); !gone)
      files.emplace_back(file->last_write_time(gone), size, *file);
  }
  std::ranges::sort(files, std::greater());
  uint64_t bytes = 0;
  size_t count = 0;
  for (const auto &[used, size, path] : files) {
    bytes += size;
    if (bytes > limits_.bytes || ++count > limits_.answers)
      fs::remove(path, error);
  }
}

} // namespace irscope
