#include "actions/RecordAction.h"

#include "actions/text/Words.h"
#include "core/support/CacheFolder.h"
#include "core/support/Hash.h"
#include "core/support/OutputFiles.h"
#include "core/support/ShellWords.h"
#include "core/support/UserFolders.h"
#include "parser/Ingest.h"
#include "record/Record.h"

namespace irscope {
namespace {

namespace fs = std::filesystem;

Result<fs::path> recordInto(const RecordOptions &options, const fs::path &file) {
  // Where the command reads the file, it is no trace and is refused.
  TRY(checkPlaceOfTrace(file));
  const std::unique_ptr<TraceWriter> writer = TRY(recordCommand(options, file));
  // The command may have written its own output there.
  TRY(checkPlaceOfTrace(file));
  OutputFiles files;
  TRY(files.addByName(file, std::bind_front(&TraceWriter::copyTo, writer.get())));
  TRY(files.commit());
  return file;
}

/// One trace for each command, so that running it all day does not crowd out the others.
Result<fs::path> recordIntoCache(const RecordOptions &options) {
  const CacheFolder cache(cacheFolder() / "recordings",
                          {.bytes = uint64_t{2} << 30, .entries = 20});
  TRY(cache.prepare());
  const std::unique_ptr<TraceWriter> writer = TRY(recordCommand(options, cacheFolder()));
  uint64_t key = hashText((fs::current_path() / options.folder).string());
  for (const std::string &word : options.command)
    key = mixHash(key, hashText(word));
  fs::path file = TRY(cache.keep(fmt::format("{:016x}.irdb", key), {},
                                 std::bind_front(&TraceWriter::copyTo, writer.get())));
  cache.trim();
  return file;
}

} // namespace

Result<Answer<RecordedRun>> recordRun(const RecordOptions &options, const fs::path &file) {
  const fs::path saved = TRY(file.empty() ? recordIntoCache(options) : recordInto(options, file));
  auto [log, status, caveats] = TRY(openLog({saved}));
  if (log.trace().recording()->commandStatus != 0)
    status = Status::CompileFailed;
  return Answer<RecordedRun>{
      {saved, log, TRY(log.trace().tensorBytes())}, status, std::move(caveats)};
}

std::string describeRecording(const RecordedRun &run) {
  const Trace &trace = run.log.trace();
  std::string text = fmt::format("{}: {}", run.file.string(), describeTotals(trace));
  if (const size_t count = trace.launches().size())
    text += fmt::format("; {} {}", count, count == 1 ? "launch" : "launches");
  text += '\n';
  if (const int status = trace.recording()->commandStatus)
    text += fmt::format("The command ended with status {}.\n", status);
  if (run.tensorBytes > 0)
    text += fmt::format("The trace holds your tensors ({} KiB). To share it without them: "
                        "irscope export {} --without-tensors -o FILE\n",
                        (run.tensorBytes + 1023) >> 10, shellQuoted(run.file.string()));
  return text;
}

} // namespace irscope
