// What the commands may write over, and what a failed write leaves.

#include "core/support/Files.h"
#include "tests/app/Running.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

#include <map>

namespace irscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Writing : public testing::Test {
protected:
  void SetUp() override { folder.write("log", sourceText("sample_dumps/tiling-bug.log")); }

  /// In the scratch folder, with irscope on the path.
  Finished shell(const std::string &script) const {
    return runProgram({"sh", "-c", "cd \"$1\" && PATH=$2:$PATH XDG_CACHE_HOME=$3 sh -ec \"$4\"",
                       "sh", folder.path(), buildPath("bin"), cache.path(), script});
  }
  void prepare(const std::string &script) const {
    const Finished finished = shell(script);
    ASSERT_EQ(finished.status, 0) << script << '\n' << finished.err;
  }
  std::map<fs::path, std::string> contents() const {
    std::map<fs::path, std::string> all;
    for (const fs::directory_entry &entry : fs::recursive_directory_iterator(folder.path()))
      all[entry] = entry.is_regular_file() ? must(readFile(entry)) : "";
    return all;
  }
  void expectNoChange(const std::string &script, int status, const std::string &complaint) const {
    const auto before = contents();
    const Finished finished = shell(script);
    EXPECT_EQ(finished.status, status) << script;
    EXPECT_THAT(finished.err, HasSubstr(complaint)) << script;
    EXPECT_TRUE(contents() == before) << script;
  }

  const ScratchFolder folder;
  const ScratchFolder cache;
};

TEST_F(Writing, NoCommandReplacesAnInputUnderAnyName) {
  prepare("irscope show log 1 --whole >in.mlir; ln -s log soft; ln log hard; ln -s . here; "
          "irscope ingest log -o trace");
  for (const std::string command : {"bundle @ 1", "ingest @", "export @ --log", "export @ --html",
                                    "export @ --pipeline", "export @ --reproducer 2"}) {
    const auto on = [&](const std::string &source) {
      return "irscope " + std::string(command).replace(command.find('@'), 1, source);
    };
    for (const std::string &script :
         {on("log -o log"), on("log -o soft"), on("soft -o here/log"), on("log -o hard"),
          on("- -o log <log"), on("log --input in.mlir -o in.mlir"), on("trace -o ./trace"),
          on("log -o /dev/stdout >>log")})
      expectNoChange(script, 2, "overwrite its own input");
  }
}

TEST_F(Writing, NoFileOfAFolderExportReplacesAnInput) {
  prepare("irscope replay log 1 --device cpu -o out; irscope export log --stages stages --whole; "
          "irscope bundle log 1 -o job; mkdir edits jobs; cp stages/01-* edits/arg0.npy; "
          "cp job jobs/arg0.npy");
  for (const char *script : {"irscope replay log 1 --device cpu --arg 0=@out/arg0.npy -o out",
                             "irscope replay log 1 --device cpu --edit edits/arg0.npy -o edits",
                             "irscope bundle log 1 --arg 0=@out/arg0.npy -o out/arg0.npy",
                             "irscope export log --input stages/02-* --stages stages",
                             "irscope-run jobs/arg0.npy --device cpu --output jobs"})
    expectNoChange(script, 2, "overwrite its own input");
}

TEST_F(Writing, NothingGoesIntoAFolderBeingRead) {
  prepare("mkdir dumps; cp log dumps/1.log; ln -s dumps alias; ln -s dumps/new dangling; "
          "ln -s ../log dumps/2.log");
  for (const char *output : {"dumps/1.log", "log"})
    expectNoChange(std::string("irscope export dumps --html -o ") + output, 2, "its own input");
  for (const char *script :
       {"irscope export dumps --log -o dumps/new", "irscope export dumps --stages dumps",
        "irscope export dumps/ --stages alias/deep/er", "irscope export alias --log -o dangling",
        "irscope bundle dumps 1 -o dumps/job", "irscope replay dumps 1 -o dumps",
        "cd dumps; irscope ingest . -o t.irdb"})
    expectNoChange(script, 2, "the folder being read");
  prepare("irscope export dumps --log -o dumps/../beside; irscope export dumps --log -o dumps2");
}

TEST_F(Writing, IngestReplacesOnlyATraceOrAnEmptyFile) {
  prepare("echo notes >notes; sqlite3 other.irdb 'CREATE TABLE t(a)'; ln -s notes link");
  for (const char *output : {"notes", "other.irdb", "link"})
    expectNoChange(std::string("irscope ingest log -o ") + output, 2, "not a trace");
  prepare(": >trace; irscope ingest log -o trace; truncate -s 200 trace; "
          "irscope ingest log -o trace; irscope export trace --log | cmp - log");
}

TEST_F(Writing, AFailedWriteLeavesWhatWasThere) {
  // Only the last stage is over the limit.
  folder.write("grows.log", "// -----// IR Dump After A (a) //----- //\nmodule {\n}\n\n\n"
                            "// -----// IR Dump After B (b) //----- //\nmodule attributes {a = \"" +
                                std::string(100'000, 'a') + "\"} {\n}\n\n\n");
  prepare("irscope ingest grows.log -o trace; echo old >old; mkdir stages; echo old "
          ">stages/1-a.mlir; irscope ingest log -o tiling");
  for (const char *command : {"export trace --log -o old", "export trace --log -o new",
                              "export trace --html -o old", "export trace --stages stages",
                              "export trace --stages new/folder", "bundle tiling 1 -o old"})
    expectNoChange(std::string("ulimit -f 2; irscope ") + command, 4, "File too large");
  expectNoChange("ulimit -f 16; irscope ingest log -o trace", 4, "full");
  prepare("mkdir stages/2-b.mlir");
  expectNoChange("irscope export trace --stages stages", 4, "Is a directory");
  expectNoChange("irscope export trace --log -o /dev/full", 4, "No space");
}

TEST_F(Writing, ACheckThatCannotWriteKeepsTheEarlierOutcome) {
  folder.write("large.mlir", "func.func @f(%a: memref<4096xf32>) {\n  return\n}\n");
  prepare("mkdir cases out; irscope bundle large.mlir 1 -o cases/a.job; "
          "irscope-run --device cpu <cases/a.job >cases/a.expected; echo old >out/a.outcome");
  expectNoChange("ulimit -f 2; irscope-run check cases --device cpu --output out >&2", 1,
                 "cannot write the outcome");
}

TEST_F(Writing, StreamsAreWrittenAndNotReplaced) {
  prepare("irscope export log --log -o /dev/stdout | cmp - log");
  prepare("echo first >all; irscope export log --log -o /dev/fd/3 3>>all; "
          "{ echo first; cat log; } | cmp - all");
  prepare("mkfifo pipe; irscope export log --log -o pipe & cmp pipe log; wait $!; test -p pipe");
  prepare("irscope bundle log 1 -o job; irscope bundle log 1 -o /dev/stdout >same; cmp job same");
}

TEST_F(Writing, ALinkAndAModeStay) {
  prepare(
      "echo old >target; chmod 640 target; ln -s target link; ln -s absent dangling; umask 022; "
      "for o in link dangling; do irscope export log --log -o $o; test -L $o; done; "
      "cmp target log; cmp absent log");
  EXPECT_EQ(shell("stat -c %a target absent").out, "640\n644\n");
}

} // namespace
} // namespace irscope::test
