#include "replay/driver/ResultCache.h"

#include "core/support/Files.h"
#include "core/support/Hash.h"

namespace irscope {
namespace {

namespace fs = std::filesystem;

std::string digestOf(std::string_view bytes) {
  const ContentHash hash = ContentHash::of(bytes);
  return fmt::format("{:016x}{:016x}", hash.high, hash.low);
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

} // namespace

ResultCache::ResultCache(fs::path folder, const std::vector<std::string> &code, Limits limits)
    : folder_(std::move(folder), {limits.bytes, limits.answers}), usable_(folder_.prepare()),
      limits_(limits) {
  for (const std::string &path : code)
    stamp_ = digestOf(stamp_ + stampOf(path));
}

ResultCache::~ResultCache() {
  if (untrimmedBytes_ > 0)
    trim();
}

std::string ResultCache::nameOf(const std::vector<std::string_view> &question) const {
  std::string digests = stamp_;
  for (const std::string_view part : question)
    digests += digestOf(part);
  return digestOf(digests);
}

std::optional<std::string> ResultCache::find(const std::vector<std::string_view> &question) {
  std::optional<std::string> answer = usable_ ? folder_.read(nameOf(question)) : std::nullopt;
  if (answer)
    ++foundCount_;
  return answer;
}

void ResultCache::keep(const std::vector<std::string_view> &question, std::string_view answer) {
  const std::string name = nameOf(question);
  if (!usable_ || answer.size() > limits_.bytes / 8 || !folder_.keep(name, answer))
    return;
  untrimmedBytes_ += name.size() + answer.size();
  if (untrimmedBytes_ > limits_.bytes / 8)
    trim();
}

void ResultCache::trim() {
  untrimmedBytes_ = 0;
  folder_.trim();
}

} // namespace irscope
