#include "parser/Ingest.h"

#include "core/Relay.h"
#include "core/store/Trace.h"
#include "parser/TraceBuilder.h"
#include "parser/UserFolders.h"
#include "parser/input/LogCleaner.h"
#include "parser/input/LogSource.h"

#include <utility>

namespace irscope {
namespace {

namespace fs = std::filesystem;

/// Passes on the cleaned text of each of a log's files.
class TextReader : public SourceSink {
public:
  struct Receiver {
    LogCleaner::Sink onText;
    std::function<Result<void>(std::string_view folder)> onFile = [](auto) {
      return Result<void>();
    };
    std::function<void(std::string_view)> onDamage = [](auto) {};
  };

  TextReader(const fs::path &log, const IngestOptions &options, Receiver receiver)
      : name_(nameOfLog(log)), options_(options), receiver_(std::move(receiver)) {}

  Result<void> beginFile(std::string_view folder) override {
    // Two files never share a line.
    if (!std::exchange(endsLine_, true))
      TRY(receiver_.onText("\n"));
    cleaner_.emplace([this](std::string_view text) {
      endsLine_ = text.empty() ? endsLine_ : text.ends_with('\n');
      return receiver_.onText(text);
    });
    return receiver_.onFile(folder);
  }

  Result<void> onBytes(std::string_view bytes) override {
    if (std::exchange(atStart_, false) && Trace::hasSignature(bytes))
      return fail(ErrorKind::BadInput, "{}: this is an SQLite database, not a log", name_);
    return cleaner_->feed(bytes);
  }

  Result<void> endFile() override { return cleaner_->finish(); }
  void onDamage(std::string_view message) override { receiver_.onDamage(message); }

  Result<void> onProgress(uint64_t bytesRead, uint64_t bytesTotal) override {
    if (options_.onProgress)
      options_.onProgress(bytesRead, bytesTotal);
    if (options_.stop.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    return {};
  }

private:
  std::string name_;
  const IngestOptions &options_;
  Receiver receiver_;
  std::optional<LogCleaner> cleaner_;
  bool atStart_ = true;
  bool endsLine_ = true;
};

Result<std::optional<SourceInput>> readInput(const IngestOptions &options) {
  if (options.input.empty())
    return std::nullopt;
  SourceInput input{.name = nameOfLog(options.input), .reprint = options.reprint};
  TextReader reader(options.input, options, {[&](std::string_view text) -> Result<void> {
                      input.text += text;
                      if (input.text.size() > defaultMaxDumpBytes)
                        return fail(ErrorKind::BadInput, "{}: larger than the limit of {} MiB",
                                    input.name, defaultMaxDumpBytes >> 20);
                      return {};
                    }});
  TRY(readLog(options.input, reader));
  return input;
}

} // namespace

Result<void> ingest(const fs::path &log, const fs::path &trace, const IngestOptions &options,
                    const std::string &stamp) {
  std::error_code notAFile;
  for (const fs::path &source : {log == "-" ? "/dev/stdin" : log, options.input})
    if (fs::equivalent(source, trace, notAFile))
      return fail(ErrorKind::BadInput, "{}: the trace would overwrite its own {}", trace.string(),
                  source == options.input ? "input" : "log");

  const std::unique_ptr<TraceWriter> writer = TRY(TraceWriter::create(trace));
  TraceBuilder builder(*writer, TRY(readInput(options)));
  LogSplitter splitter(builder);
  uint64_t textBytes = 0;
  bool hasEnough = false;
  const auto feed = [&](std::string_view text) -> Result<void> {
    hasEnough = options.firstBytes > 0 && textBytes > options.firstBytes && builder.hasDumps();
    textBytes += text.size();
    return hasEnough ? fail(ErrorKind::Cancelled, "cancelled") : splitter.feed(text);
  };
  // This thread unpacks and cleans, while the relay's splits and stores.
  Relay relay;
  const auto pass = [&](Relay::Task task) -> Result<void> {
    return relay.pass(std::move(task)) ? Result<void>() : fail(ErrorKind::Cancelled, "cancelled");
  };
  TextReader reader(log, options,
                    {.onText =
                         [&](std::string_view text) {
                           return pass([&, own = std::string(text)] { return feed(own); });
                         },
                     .onFile =
                         [&](std::string_view folder) {
                           return pass([&, own = std::string(folder)]() -> Result<void> {
                             TRY(splitter.finish());
                             builder.setFolder(own);
                             return {};
                           });
                         },
                     .onDamage =
                         [&](std::string_view message) {
                           relay.pass([&, own = std::string(message)] {
                             builder.onWarning({0, own});
                             return Result<void>();
                           });
                         }});
  Result<void> read = readLog(log, reader);
  if (Result<void> stored = relay.finish(); !hasEnough) {
    TRY(std::move(stored));
    TRY(std::move(read));
    TRY(splitter.finish());
  }
  return builder.commit({nameOfLog(log), stamp}, WrapperTable(userWrappers()), options.stop);
}

} // namespace irscope
