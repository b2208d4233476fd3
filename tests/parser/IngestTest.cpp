#include "core/query/module/StageText.h"
#include "core/support/Files.h"
#include "core/support/UserFolders.h"
#include "parser/OpenTrace.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"

#include <SQLiteCpp/Database.h>
#include <gmock/gmock.h>

#include <csignal>

namespace irscope::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

const std::string oneStage = after("A (a)", "module {\n}\n");

class Ingest : public testing::Test {
protected:
  void SetUp() override { must(ingest(folder.write("old.log", oneStage), trace)); }

  std::string failureOn(std::string_view contents) const {
    const Error error = mustFail(ingest(folder.write("bad.log", contents), trace));
    EXPECT_EQ(error.kind, ErrorKind::BadInput);
    EXPECT_THAT(error.message, HasSubstr("bad.log"));
    expectEarlierTraceWhole();
    return error.message;
  }

  void expectEarlierTraceWhole() const {
    EXPECT_EQ(exported(*must(Trace::open(trace))), oneStage);
    for (const fs::directory_entry &entry : fs::directory_iterator(folder.path()))
      EXPECT_NE(entry.path().extension(), ".tmp");
  }

  void edit(const char *sql) const { SQLite::Database(trace, SQLite::OPEN_READWRITE).exec(sql); }

  const ScratchFolder folder;
  const fs::path trace = folder / "trace.irdb";
};

TEST_F(Ingest, NamesWhatIsWrongWithAFile) {
  EXPECT_THAT(failureOn(""), HasSubstr("empty"));
  EXPECT_THAT(failureOn("hello world.\n"),
              AllOf(HasSubstr("| hello world."), HasSubstr("--mlir-print-ir-after-all")));
  EXPECT_THAT(failureOn(std::string("\x7f\0\0\1", 4)), HasSubstr("not text"));
  EXPECT_THAT(mustFail(ingest(folder / "absent.log", trace)).message,
              AllOf(HasSubstr("absent.log"), HasSubstr("No such file")));
  EXPECT_THAT(mustFail(ingest(ScratchFolder().path(), trace)).message, HasSubstr("no files"));
}

TEST_F(Ingest, RefusesABadDestination) {
  const fs::path log = folder / "old.log";
  EXPECT_THAT(mustFail(ingest(log, log)).message, HasSubstr("overwrite its own input"));
  EXPECT_THAT(mustFail(ingest(log, folder / "no/such.irdb")).message, HasSubstr("no/such.irdb"));
  EXPECT_THAT(mustFail(ingest(log, folder.path())).message, HasSubstr("not a regular file"));
  EXPECT_EQ(must(readFile(log)), oneStage);
}

TEST_F(Ingest, CancelledOrKilledLeavesTheEarlierTrace) {
  const fs::path log = folder.write("new.log", oneStage + std::string(3 << 20, ' ') + oneStage);
  std::stop_source stop;
  const IngestOptions cancelling{[&](uint64_t, uint64_t) { stop.request_stop(); },
                                 stop.get_token()};
  EXPECT_EQ(mustFail(ingest(log, trace, cancelling)).kind, ErrorKind::Cancelled);
  expectEarlierTraceWhole();

  const IngestOptions killing{[](uint64_t bytesRead, uint64_t total) {
    if (bytesRead > total / 2)
      std::raise(SIGKILL);
  }};
  EXPECT_EXIT(must(ingest(log, trace, killing)), testing::KilledBySignal(SIGKILL), "");
  expectEarlierTraceWhole();
}

TEST_F(Ingest, ANewerOrForeignOrDamagedTraceSaysSo) {
  edit("UPDATE block SET zstd = substr(zstd, 1, length(zstd) - 1) || x'00'");
  EXPECT_THAT(mustFail(dumpedText(*must(Trace::open(trace)), 1, Side::After)).message,
              AllOf(HasSubstr("trace.irdb"), HasSubstr("damaged")));
  edit("PRAGMA user_version = 9999");
  EXPECT_THAT(mustFail(Trace::open(trace)).message, HasSubstr("newer irscope"));
  edit("PRAGMA application_id = 7");
  EXPECT_THAT(mustFail(Trace::open(trace)).message, HasSubstr("not an irscope trace"));
  fs::resize_file(trace, 5000);
  EXPECT_THAT(mustFail(Trace::open(trace)).message, HasSubstr("damaged"));
}

TEST_F(Ingest, TheDocumentedViewsAnswerQueries) {
  must(ingest(folder.write("failed.log", "a.mlir:1:2: error: it's bad\n" +
                                             after("B Failed (b)", "func.func @f() {\n}\n")),
              trace));
  EXPECT_EQ(
      SQLite::Database(trace)
          .execAndGet("SELECT printf('%s|%s|%s|%s|%d|%s|%d%d%d|%d|%s|%s|%s', pass, argument, "
                      "operation, symbol, s.line, verdict, failed, cosmetic, wrapper, d.line, "
                      "severity, location, message) FROM stages s JOIN diagnostics d "
                      "USING (stage) WHERE reason IS NOT NULL")
          .getString(),
      "B|b|func.func|f|2|unknown|100|1|error|a.mlir:1:2|it's bad");
}

TEST(OpenTrace, ReusesTheCacheOnlyWhileTheLogIsUnchanged) {
  const ScratchFolder folder;
  const fs::path log = folder.write("a.log", oneStage);
  int ingests = 0;
  const IngestOptions counting{[&](uint64_t, uint64_t) { ++ingests; }};
  must(openTrace(log, counting));
  must(openTrace(log, counting));
  EXPECT_EQ(ingests, 1);
  folder.write("a.log", oneStage + oneStage);
  EXPECT_EQ(must(openTrace(log))->stages().size(), 2U);

  for (const fs::directory_entry &cached : fs::directory_iterator(cacheFolder() / "traces"))
    fs::resize_file(cached, 100);
  EXPECT_EQ(must(openTrace(log))->stages().size(), 2U);
}

} // namespace
} // namespace irscope::test
