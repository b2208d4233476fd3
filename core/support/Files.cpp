#include "core/support/Files.h"

#include "core/support/OutputFiles.h"

#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace irscope {

Result<std::string> readFile(const std::filesystem::path &path) {
  std::ifstream in(path, std::ios::binary);
  std::string bytes;
  std::array<char, 1 << 16> chunk;
  while (in.read(chunk.data(), chunk.size()) || in.gcount() > 0)
    bytes.append(chunk.data(), in.gcount());
  if (!in.eof())
    return fail(ErrorKind::BadInput, "{}: cannot read: {}", path.string(), std::strerror(errno));
  return bytes;
}

Result<void> writeFile(const std::filesystem::path &path, std::string_view bytes) {
  OutputFiles files;
  TRY(files.add(path, bytes));
  return files.commit();
}

std::string stampOfFile(const std::filesystem::path &file) {
  struct stat status{};
  stat(file.c_str(), &status);
  return fmt::format("{} {} {} {}.{}\n", file.string(), status.st_ino, status.st_size,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

} // namespace irscope
