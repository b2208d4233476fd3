#include "parser/source/DumpFolder.h"

#include "core/support/Text.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>
#include <set>

namespace irscope {
namespace {

namespace fs = std::filesystem;

constexpr size_t maxFiles = 1'000'000;

/// Compared step by step; a key that ends sooner comes first.
using SortKey = std::vector<std::pair<std::string, uint64_t>>;

/// Takes a number and the separator after it.
std::optional<uint64_t> takeNumber(std::string_view &text, char separator) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end == text.end() || *end != separator)
    return std::nullopt;
  text.remove_prefix(end + 1 - text.begin());
  return number;
}

/// `root/module/func/1_0_2_cse.mlir` has a counter for each folder: how many dumps that unit has
/// had.
SortKey treeKey(const fs::path &relative) {
  const std::string file = relative.filename();
  std::string_view name = file;
  std::vector<uint64_t> counters;
  while (const auto counter = takeNumber(name, '_'))
    counters.push_back(*counter);
  const fs::path parent = relative.parent_path();
  const std::vector<std::string> folders(parent.begin(), parent.end());
  if (!name.ends_with(".mlir") || counters.empty() || counters.size() > folders.size())
    return {};
  SortKey key;
  for (size_t i = 0; i < folders.size(); ++i) {
    const size_t fromEnd = folders.size() - i;
    key.emplace_back(folders[i],
                     fromEnd <= counters.size() ? counters[counters.size() - fromEnd] : 0);
  }
  return key;
}

/// `12-MODULE-function-HASH-SROAPass-after.ll`
SortKey llvmKey(const fs::path &relative, const std::set<fs::path> &all) {
  const std::string file = relative.filename();
  std::string_view name = file;
  std::optional<uint64_t> number = takeNumber(name, '-');
  const bool before = takeSuffix(name, "-before.ll");
  const bool invalidated = takeSuffix(name, "-invalidated.ll");
  if (!number || (!before && !invalidated && !takeSuffix(name, "-after.ll")))
    return {};
  // An invalidated unit's file can bear the number of the pass before.
  if (invalidated &&
      all.contains(relative.parent_path() / fmt::format("{}-{}-before.ll", *number + 1, name)))
    ++*number;
  return {{relative.parent_path() / name.substr(0, name.find('-')), *number},
          {"", before        ? 0
               : invalidated ? 2
                             : 1}};
}

/// The folders that the file's counters stand for.
std::string unitFolderOf(const fs::path &relative) {
  const std::string file = relative.filename();
  std::string_view name = file;
  std::string folder;
  for (fs::path rest = relative.parent_path(); takeNumber(name, '_'); rest = rest.parent_path())
    folder.insert(0, rest.filename().string() + (folder.empty() ? "" : "/"));
  return folder;
}

Result<std::set<fs::path>> listFiles(const fs::path &folder) {
  std::set<fs::path> files;
  std::error_code error;
  size_t entries = 0;
  for (fs::recursive_directory_iterator each(folder, error), end; !error && each != end;
       each.increment(error)) {
    if (++entries > maxFiles)
      return fail(ErrorKind::BadInput, "{}: the folder holds more than the limit of {} files",
                  folder.string(), maxFiles);
    std::error_code unreadable;
    if (isHidden(each->path().filename()))
      each.disable_recursion_pending();
    else if (each->is_regular_file(unreadable) && each->path().extension() != ".irdb")
      files.insert(each->path().lexically_relative(folder.parent_path()));
  }
  if (error)
    return fail(ErrorKind::BadInput, "{}: cannot read: {}", folder.string(), error.message());
  return files;
}

} // namespace

Result<std::vector<DumpFile>> listDumpFolder(const fs::path &folder) {
  // Paths start with the folder's own name, which may be that of the root.
  std::error_code unreadable;
  const fs::path top = fs::weakly_canonical(folder, unreadable);
  const std::set<fs::path> all = TRY(listFiles(top));
  if (all.empty())
    return fail(ErrorKind::BadInput, "{}: the folder holds no files", folder.string());

  std::vector<std::pair<SortKey, DumpFile>> numbered;
  std::vector<DumpFile> files;
  for (const fs::path &file : all) {
    files.push_back({top.parent_path() / file});
    if (SortKey key = treeKey(file); !key.empty())
      numbered.emplace_back(std::move(key), DumpFile{files.back().path, unitFolderOf(file)});
    else if (key = llvmKey(file, all); !key.empty())
      numbered.emplace_back(std::move(key), files.back());
  }
  if (numbered.empty()) {
    std::ranges::sort(files, [](const DumpFile &a, const DumpFile &b) {
      return strverscmp(a.path.c_str(), b.path.c_str()) < 0;
    });
    return files;
  }
  std::ranges::sort(numbered, {}, &decltype(numbered)::value_type::first);
  files.clear();
  for (auto &[key, file] : numbered)
    files.push_back(std::move(file));
  return files;
}

bool isNumberedDump(const fs::path &file) {
  return !treeKey(file).empty() || !llvmKey(file, {}).empty();
}

bool isHidden(const fs::path &relative) {
  return std::ranges::any_of(relative, [](const fs::path &part) {
    return part == "__MACOSX" || (part.string().starts_with('.') && part != "." && part != "..");
  });
}

} // namespace irscope
