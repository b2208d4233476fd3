#include "record/Record.h"

#include "core/support/RecordedPrograms.h"
#include "record/CompilerCommand.h"
#include "record/CompilerEnvironment.h"
#include "record/TrialCompile.h"
#include "record/triton/ScriptCapture.h"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>

namespace irscope {
namespace {

using Recorded = Result<std::unique_ptr<TraceWriter>>;
using Dumps = CompilerCommand::Dumps;
using Elision = CompilerCommand::Elision;
using Rest = TraceRecorder::Rest;

CommandRun runOf(const RecordOptions &options) {
  return {.words = options.command,
          .folder = options.folder,
          .input = options.hasInput ? CommandRun::Input::Inherited : CommandRun::Input::File,
          .inputFile = "/dev/null",
          .onOutput = options.onOutput,
          .stop = options.stop};
}

/// Gives the trial no standard input, unless it turns out to need that. `run` then reads a copy
/// too.
Result<Trial> tryCompile(const CompilerCommand &compiler, const std::filesystem::path &scratch,
                         CommandRun &run, TraceRecorder &recorder) {
  CommandRun trialRun = run;
  trialRun.words = compiler.with(compiler.flags(Dumps::Trial, scratch), Elision::Dropped);
  trialRun.environment["TMPDIR"] = scratch;
  trialRun.environment["LLVM_DISABLE_SYMBOLIZATION"] = "1";
  if (run.input != CommandRun::Input::Inherited)
    return runTrial(trialRun, recorder);
  trialRun.input = CommandRun::Input::Unreadable;
  Trial trial = TRY(runTrial(trialRun, recorder));
  if (trial.inputBytes || trial.log.find(std::strerror(EBADF)) == std::string::npos)
    return trial;
  trialRun.input = run.input = CommandRun::Input::File;
  trialRun.inputFile = run.inputFile = scratch / "input";
  std::ofstream copy(run.inputFile, std::ios::binary);
  if (std::cin.peek() != EOF && !(copy << std::cin.rdbuf()).flush())
    return fail(ErrorKind::Environment, "cannot copy standard input to {}", run.inputFile.string());
  return runTrial(trialRun, recorder);
}

/// For a command whose flags would hide constants: records it without them, and then runs it as
/// the user gave it, for its own output.
Result<CommandEnd> recordUnelided(const CompilerCommand &compiler, CommandRun run,
                                  const RecordOptions &options) {
  CommandRun plain = run;
  run.onOutput = [](std::string_view) {};
  const CommandEnd end = TRY(runCommand(run));
  if (options.stop.stop_requested())
    return end;
  plain.words = compiler.with({}, Elision::Kept);
  plain.environment.clear();
  plain.onErrors = [&](std::string_view text) {
    if (!text.empty())
      options.onErrors(text);
    return Result<void>();
  };
  return runCommand(plain);
}

Recorded recordCompiler(const CompilerCommand &compiler, const RecordOptions &options,
                        const std::string &name) {
  // Each dump of the whole program repeats its constants.
  constexpr size_t unelidedLimitBytes = 8 << 20;
  TraceRecorder recorder(TRY(TraceWriter::create(name)), options);
  const auto environment = TRY(CompilerEnvironment::create(compiler.tool()));
  CommandRun run = runOf(options);
  run.environment = environment->variables();
  Trial trial;
  if ((compiler.canDumpWholeProgram() || compiler.elides()) && compiler.isCompiler() &&
      canRunTwice(options))
    trial = TRY(tryCompile(compiler, environment->scratch(), run, recorder));
  else if (compiler.tool().wholeProgram.empty())
    recorder.takeFirstDumpAsInput();

  const Dumps dumps = trial.isSmall ? Dumps::WholeProgram : Dumps::Units;
  const bool dropsElision =
      compiler.elides() && trial.inputBytes && *trial.inputBytes <= unelidedLimitBytes;
  recorder.describeCompiler(compiler.version(),
                            fmt::format("{}", fmt::join(compiler.flags(dumps, "..."), " ")));
  if (compiler.tool().isRemembered && compiler.isCompiler())
    if (const Result<void> kept = rememberProgram(compiler.tool().name, compiler.path()); !kept)
      recorder.addWarning("a replay will need the compiler's tools on PATH: " +
                          kept.error().message);
  TRY(recorder.treatRest(dropsElision ? Rest::Stored : Rest::Shown));
  CommandEnd end = trial.end.status != 0 ? trial.end : CommandEnd{128 + SIGINT, SIGINT};
  if (options.stop.stop_requested()) {
    TRY(recorder.addLog(trial.log));
  } else {
    run.words = trial.ranNoPass ? options.command
                                : compiler.with(compiler.flags(dumps, environment->scratch()),
                                                dropsElision ? Elision::Dropped : Elision::Kept);
    run.onErrors = std::bind_front(&TraceRecorder::addLog, &recorder);
    end = TRY(dropsElision ? recordUnelided(compiler, run, options) : runCommand(run));
  }
  TRY(recorder.noteSignal(end.signal));
  return recorder.commit(end.status);
}

/// Its standard error is the user's at once. Dumps that it prints there are the log, unless it
/// compiles kernels: they are then those kernels' dumps over again.
Recorded recordScript(const RecordOptions &options, const std::string &name) {
  constexpr size_t lastErrorBytes = 256 << 10;
  const auto capture = TRY(ScriptCapture::prepare(options));
  TraceRecorder printed(TRY(TraceWriter::create(name)), options);
  std::string lastErrors;
  CommandRun run = runOf(options);
  run.words = capture->command();
  run.environment = capture->environment();
  run.onErrors = [&](std::string_view text) {
    if (!text.empty())
      options.onErrors(text);
    lastErrors += text;
    if (lastErrors.size() > 2 * lastErrorBytes)
      lastErrors.erase(0, lastErrors.size() - lastErrorBytes);
    return printed.addLog(text);
  };
  TRY(printed.treatRest(Rest::StoredAfterDump));
  const CommandEnd end = TRY(runCommand(run));
  TRY(printed.treatRest(Rest::Stored));

  TraceRecorder kernels(TRY(TraceWriter::create(name)), options);
  TRY(capture->deliver(kernels, lastErrors));
  TRY(kernels.treatRest(Rest::Stored));
  if (!kernels.hasDumps() && printed.hasDumps())
    return printed.commit(end.status);
  if (!kernels.hasDumps())
    kernels.addWarning(fmt::format(
        "{} is no compiler that irscope knows, and no Triton kernel was compiled in a Python that "
        "kept PYTHONPATH; if it takes a compiler's flags, say which with --compiler, and if it is "
        "a pipe of compilers, record each by itself",
        options.command.front()));
  return kernels.commit(end.status);
}

Recorded recordAttached(RecordOptions options, const std::string &name) {
  options.command = {"with irscope.record():"};
  const auto capture = TRY(ScriptCapture::prepare(options));
  TraceRecorder kernels(TRY(TraceWriter::create(name)), options);
  options.attach(capture->moduleFolder());
  TRY(capture->deliver(kernels, {}));
  TRY(kernels.treatRest(Rest::Stored));
  if (!kernels.hasDumps())
    kernels.addWarning(
        "no Triton kernel was compiled; to record another compiler, give its command");
  return kernels.commit(0);
}

} // namespace

Result<std::unique_ptr<TraceWriter>> recordCommand(const RecordOptions &options,
                                                   const std::string &name) {
  if (options.attach && !options.command.empty())
    return fail(ErrorKind::BadInput, "--attach takes no command");
  if (options.attach)
    return recordAttached(options, name);
  if (options.command.empty())
    return fail(ErrorKind::BadInput, "there is no command to record; give it after --");
  const std::optional<CompilerCommand> compiler = TRY(CompilerCommand::recognize(options));
  return compiler ? recordCompiler(*compiler, options, name) : recordScript(options, name);
}

} // namespace irscope
