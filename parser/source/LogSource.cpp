#include "parser/source/LogSource.h"

#include "parser/source/DumpFolder.h"
#include "parser/source/PhaseFiles.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include <cstring>
#include <memory>

namespace irscope {
namespace {

namespace fs = std::filesystem;

/// Small enough to stay in the processor's cache from one scan to the next.
constexpr size_t chunkBytes = 256 << 10;

class FileReader {
public:
  FileReader(SourceSink &sink, uint64_t bytesTotal) : sink_(sink), bytesTotal_(bytesTotal) {}

  Result<void> read(const fs::path &file, std::string_view folder) {
    name_ = nameOfLog(file);
    const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                        archive_read_free);
    // Named one by one, since libarchive would start other programs for the rest.
    for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                               archive_read_support_filter_xz, archive_read_support_filter_zstd,
                               archive_read_support_format_zip, archive_read_support_format_tar,
                               archive_read_support_format_empty, archive_read_support_format_raw})
      support(reader.get());
    if (file != "-" && access(file.c_str(), R_OK) != 0)
      return fail(ErrorKind::BadInput, "{}: cannot read: {}", name_, std::strerror(errno));
    if (archive_read_open_filename(reader.get(), file == "-" ? nullptr : file.c_str(),
                                   chunkBytes) != ARCHIVE_OK)
      return stop(reader.get());

    archive_entry *entry = nullptr;
    for (int status = 0;
         (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
      if (status < ARCHIVE_WARN)
        return stop(reader.get());
      const char *entryName = archive_entry_pathname(entry);
      const fs::path path = entryName == nullptr ? "" : entryName;
      if (archive_entry_filetype(entry) != AE_IFREG || isHidden(path))
        continue;
      if ((isNumberedDump(path) || isPhaseFile(path)) && archive_file_count(reader.get()) > 1)
        return fail(ErrorKind::BadInput,
                    "{}: this is an archive of a folder of dumps; unpack it and give the folder",
                    name_);
      if (!TRY(readEntry(reader.get(), folder)))
        return stop(reader.get());
    }
    bytesBefore_ += archive_filter_bytes(reader.get(), -1);
    return {};
  }

private:
  /// Gives false where the entry is damaged.
  Result<bool> readEntry(archive *reader, std::string_view folder) {
    TRY(sink_.beginFile(folder));
    const void *block = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    int status = ARCHIVE_OK;
    while ((status = archive_read_data_block(reader, &block, &size, &offset)) == ARCHIVE_OK) {
      TRY(sink_.onBytes({static_cast<const char *>(block), size}));
      readAny_ |= size > 0;
      TRY(sink_.onProgress(bytesBefore_ + archive_filter_bytes(reader, -1), bytesTotal_));
    }
    TRY(sink_.endFile());
    return status == ARCHIVE_EOF;
  }

  Result<void> stop(archive *reader) {
    const char *text = archive_error_string(reader);
    const std::string_view reason = text == nullptr ? "it is damaged" : text;
    if (!readAny_)
      return fail(ErrorKind::BadInput, "{}: cannot read: {}", name_, reason);
    sink_.onDamage(fmt::format("the rest of {} cannot be read: {}", name_, reason));
    return {};
  }

  SourceSink &sink_;
  std::string name_;
  uint64_t bytesTotal_;
  uint64_t bytesBefore_ = 0;
  bool readAny_ = false;
};

} // namespace

Result<void> readLog(const fs::path &log, SourceSink &sink) {
  std::error_code notAFile;
  const auto sizeOf = [&](const fs::path &file) {
    const uint64_t size = fs::file_size(file, notAFile);
    return notAFile ? 0 : size;
  };
  if (log == "-" || !fs::is_directory(log, notAFile))
    return FileReader(sink, sizeOf(log == "-" ? "/dev/stdin" : log)).read(log, {});

  const std::vector<DumpFile> files = TRY(listDumpFolder(log));
  uint64_t bytesTotal = 0;
  for (const DumpFile &file : files)
    bytesTotal += sizeOf(file.path);
  FileReader reader(sink, bytesTotal);
  for (const DumpFile &file : files)
    TRY(reader.read(file.path, file.unitFolder));
  return {};
}

std::string nameOfLog(const fs::path &log) {
  return log == "-" ? "standard input" : log.string();
}

} // namespace irscope
