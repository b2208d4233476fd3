#include "parser/TraceBuilder.h"

#include "core/ir/Crashes.h"
#include "core/ir/IrLanguage.h"
#include "core/query/history/CrashReport.h"
#include "core/support/Text.h"
#include "parser/infer/Analysis.h"
#include "parser/infer/llvm/Respelling.h"
#include "parser/split/BareIr.h"
#include "parser/split/Mixing.h"
#include "parser/split/llvm/LlvmSplitter.h"

#include <algorithm>
#include <utility>

namespace irscope {
namespace {

/// A message can quote an attribute of any size; the diagnostic's text keeps it all.
constexpr size_t maxMessageBytes = 4096;
constexpr size_t maxWarnings = 1000;
constexpr std::string_view partSeparator = "\n// -----\n";

} // namespace

TraceBuilder::TraceBuilder(TraceWriter &writer, std::optional<SourceInput> input)
    : writer_(writer), reader_(writer), input_(std::move(input)) {
  if (input_) {
    dumps_.push_back({.number = 1});
    contents_.dumps.push_back({.header = Index::notInLog});
  }
}

Result<void> TraceBuilder::addInput(const RawDump &dump) {
  const Language language = dump.header.language;
  const SplitDump *body = TRY(reader_.read(dump.body, language));
  if (dump.damage != Damage::None || !body->unit)
    return {};
  dumps_.push_back(
      {.header = keep({.pass = inputPass, .language = language, .phase = Phase::Input}),
       .body = body,
       .number = 1});
  contents_.dumps.push_back({.header = Index::notInLog});
  return {};
}

int TraceBuilder::beginCompilation() {
  ended_ = hasDumps();
  startsAreKnown_ = true;
  return static_cast<int>(dumps_.size()) + 1;
}

Result<void> TraceBuilder::onDump(const RawDump &dump) {
  if (dump.header.phase == Phase::Before && dump.header.failed)
    return onCrashDump(dump);
  if (dump.header.phase == Phase::Shipped && dump.damage == Damage::None)
    return add(dump, *TRY(reader_.readShipped(dump.body)));
  return read(dump);
}

/// The dump of `-print-on-crash` follows the crash that ended its compilation.
Result<void> TraceBuilder::onCrashDump(const RawDump &dump) {
  const bool isKnownRun = hasDumps() && dumps_.back().header.pass.str() == dump.header.pass &&
                          (dumps_.back().header.phase == Phase::Before || passWasVerified_);
  if (isKnownRun)
    return onOther(std::string(dump.headerText).append(dump.body), dump.line);
  ended_ = endedBeforeCrash_;
  TRY(read(dump));
  ended_ = true;
  return {};
}

Result<void> TraceBuilder::read(const RawDump &dump) {
  const bool hasNoIr = dump.header.effect != Effect::Unstated && trim(dump.body).empty();
  damage_.noteHeader(dump.header);
  lateBodies_.noteDump(dump);
  if (dump.damage != Damage::None)
    damage_.note(dump.damage, dump.line, dump.header.language);
  return add(dump, *TRY(dump.damage == Damage::None && !hasNoIr
                            ? reader_.read(dump.body, dump.header.language)
                            : reader_.keepUnread(dump.body, describe(dump.damage))));
}

Result<void> TraceBuilder::addPhase(const PhaseFile &file, std::string_view text) {
  if (input_)
    return fail(ErrorKind::BadInput, "{}: --input does not go with a folder of Triton's files",
                input_->name);
  const int64_t line = std::exchange(phaseLine_, phaseLine_ + std::ranges::count(text, '\n'));
  const IrLanguage &language = irLanguage(file.language);
  const bool isWhole =
      languageOfBareIr(text) == file.language && language.findProblems(text).empty();
  ended_ = file.startsCompile;
  return add({{.pass = file.phase,
               .operation = language.moduleOperation,
               .language = file.language,
               .phase = Phase::Saved},
              line},
             *TRY(isWhole ? reader_.readFile(text, file.language, !language.nestsOperations())
                          : reader_.keepUnread(text, fmt::format("{} is cut short, or holds no IR",
                                                                 file.path.filename().string()))));
}

DumpHeader TraceBuilder::keep(const HeaderText &header) {
  NamePool &names = contents_.names;
  return {names.of(header.pass),
          names.of(header.argument),
          names.of(header.operation),
          names.of(header.symbol),
          names.of(header.options),
          header.language,
          header.phase,
          header.effect,
          header.failed};
}

Result<void> TraceBuilder::add(const RawDump &dump, const SplitDump &body) {
  if (dump.damage == Damage::None && !body.problem.empty() && body.problem != noFunction)
    onWarning({dump.line, body.problem});
  contents_.dumps.push_back({dump.line, TRY(writer_.pieces().addAnyway(dump.headerText))});
  dumps_.push_back({.header = keep(dump.header),
                    .line = dump.line,
                    .body = &body,
                    .folder = folder_,
                    .number = static_cast<int>(contents_.dumps.size()),
                    .followsEnd = std::exchange(ended_, false),
                    .startsAreKnown = startsAreKnown_});
  endedBeforeCrash_ = passWasVerified_ = false;
  return {};
}

Result<void> TraceBuilder::onOther(std::string_view text, int64_t line) {
  if (const auto mixed = damage_.hasMixedOutput() ? std::nullopt : findMixedLine(text))
    damage_.noteMixedOutput(line + static_cast<int64_t>(*mixed));
  lateBodies_.noteOther(text, line);
  otherBytes_ += text.size();
  for (const OutputRun &run : splitDiagnostics(text)) {
    contents_.segments.push_back(
        {.line = line,
         .text = TRY(writer_.pieces().add(run.text)),
         .dumpsBefore = static_cast<int>(dumps_.size()),
         .severity = std::string(run.severity),
         .location = std::string(run.location),
         .message = (run.severity == "crash" ? describeCrash(run.text)
                                             : std::string(run.message.substr(0, maxMessageBytes)))
                        .substr(0, maxMessageBytes)});
    line += std::ranges::count(run.text, '\n');
    lookForEnd(run);
  }
  return {};
}

Result<void> TraceBuilder::onForeign(std::string_view text, int64_t line) {
  damage_.noteForeignLine(line);
  return onOther(text, line);
}

void TraceBuilder::onMixing(int64_t firstLine, int64_t lastLine) {
  damage_.noteMixing(firstLine, lastLine);
}

/// Even a whole dump may be the other compiler's, or follow one that was lost.
Result<void> TraceBuilder::withdrawMixedDumps() {
  std::map<std::pair<const SplitDump *, Damage>, const SplitDump *> withdrawn;
  bool followsMixed = false;
  for (LoggedDump &dump : dumps_) {
    const bool mixed = damage_.isMixed(dump.line);
    // Nothing shows which of the compilers went on alone.
    dump.followsEnd |= std::exchange(followsMixed, mixed) && !mixed;
    if (!mixed && !lateBodies_.covers(dump.line))
      continue;
    const Damage cause = mixed ? Damage::Mixed : Damage::Overtaken;
    if (withdrawn.empty())
      TRY(writer_.pieces().flush());
    const SplitDump *&body = withdrawn[{dump.body, cause}];
    if (body == nullptr)
      body = TRY(reader_.withdraw(*dump.body, describe(cause)));
    dump.body = body;
    damage_.note(cause, dump.line, dump.header.language);
  }
  return {};
}

void TraceBuilder::reportDamage() {
  std::vector<Warning> &warnings = contents_.warnings;
  std::erase_if(warnings, [&](const Warning &warning) { return damage_.isMixed(warning.line); });
  std::ranges::move(damage_.warnings(), std::back_inserter(warnings));
  if (droppedWarnings_ > 0)
    warnings.push_back({0, fmt::format("{} more warnings are left out", droppedWarnings_)});
}

void TraceBuilder::lookForEnd(const OutputRun &run) {
  if (run.severity == "crash") {
    endedBeforeCrash_ = ended_;
    passWasVerified_ = readVerifierReport(run.text).has_value();
  }
  // MLIR's tools print this line between the parts of a split input.
  bool ends = run.severity == "crash" || run.text.starts_with("// -----\n") ||
              (run.severity.empty() && run.text.find(partSeparator) != std::string_view::npos);
  if (run.location.starts_with("within split at ")) {
    const std::string part(run.location.substr(0, run.location.rfind(" offset ")));
    ends = !inputPart_.empty() && part != inputPart_;
    inputPart_ = part;
  }
  ended_ |= ends && hasDumps();
}

void TraceBuilder::onWarning(Warning warning) {
  if (contents_.warnings.size() < maxWarnings)
    contents_.warnings.push_back(std::move(warning));
  else
    ++droppedWarnings_;
}

Result<void> TraceBuilder::adoptBareIr(const std::string &sourceName) {
  TRY(writer_.pieces().flush());
  // The start is enough to say what is refused.
  const bool isTooLarge = otherBytes_ > defaultMaxDumpBytes;
  std::string text;
  text.reserve(isTooLarge ? 0 : otherBytes_);
  for (const Segment &segment : contents_.segments)
    if (!isTooLarge || text.size() < examinedBytes)
      text += TRY(writer_.pieces().read(segment.text));
  const std::optional<Language> language = languageOfBareIr(text);
  if (!language && std::ranges::any_of(contents_.segments, [](const Segment &segment) {
        return segment.severity == "crash" || isReproducerNote(segment.message);
      })) {
    const bool isMlir =
        text.find("mlir") != std::string::npos || text.find("MLIR") != std::string::npos;
    const Language named = isMlir ? Language::Mlir : Language::Llvm;
    return adoptNoDump(input_ ? languageOfBareIr(input_->text).value_or(named) : named,
                       std::ranges::count(text, '\n') + 1,
                       "the compiler died before it printed any dump");
  }
  if (!language) {
    const auto header = contents_.warnings.begin();
    return fail(ErrorKind::BadInput, "{}: {}{}", sourceName, explainNoIr(text),
                header == contents_.warnings.end()
                    ? ""
                    : fmt::format("\nline {}: {}", header->line, header->message));
  }
  if (isTooLarge)
    return fail(ErrorKind::BadInput, "{}: the IR is larger than the limit of {} MiB", sourceName,
                defaultMaxDumpBytes >> 20);

  contents_.segments.clear();
  ended_ = false;
  for (SyntaxProblem &problem : irLanguage(*language).findProblems(text))
    onWarning({problem.line, std::move(problem.message)});
  return add({{.pass = inputPass, .language = *language, .phase = Phase::Alone}, 1},
             *TRY(reader_.readFile(text, *language, !irLanguage(*language).nestsOperations())));
}

/// A trace has at least one stage, so one without IR stands for the dumps that never came.
Result<void> TraceBuilder::adoptNoDump(Language language, int64_t line, std::string why) {
  return add({{.pass = std::string(noDumpPass), .language = language}, line},
             *TRY(reader_.keepUnread({}, std::move(why))));
}

/// Only the analysis numbers the compilations.
void TraceBuilder::placeLaunches() {
  std::erase_if(contents_.launches, [&](const RecordedLaunch &launch) {
    return launch.compilation < 1 || std::cmp_greater(launch.compilation, contents_.dumps.size());
  });
  for (int number = 0; RecordedLaunch &launch : contents_.launches) {
    launch.number = ++number;
    launch.compilation = contents_.dumps[launch.compilation - 1].compilation;
  }
}

Result<void> TraceBuilder::adoptInput() {
  const LoggedDump &first = dumps_[1];
  const Language language = first.header.language;
  if (languageOfBareIr(input_->text) != language)
    return fail(ErrorKind::BadInput, "{}: --input must be the {} that the first pass ran on",
                input_->name, irLanguage(language).title);
  // Two files of IR are compared as they are.
  const bool twoFiles = first.header.phase == Phase::Alone;
  if (const size_t firstPart = input_->text.find(partSeparator);
      !twoFiles && firstPart != std::string::npos)
    input_->text.resize(firstPart + 1);
  // A newer LLVM would upgrade what an older one printed. MLIR's headers have had arguments
  // since 15.
  const bool fromLlvm = input_->text.starts_with("; ModuleID");
  const bool nests = irLanguage(language).nestsOperations();
  const bool oldMlir = nests && first.header.argument.empty();
  std::optional<std::string> printed;
  if (!twoFiles && !fromLlvm && !oldMlir && input_->reprint)
    printed = input_->reprint(input_->text, language,
                              first.body->unit && first.body->unit->has(Unit::Generic));
  if (printed && !nests) {
    TRY(writer_.pieces().flush());
    if (TRY(isSpelledOtherwise(input_->text, *printed, std::span(dumps_).subspan(1),
                               writer_.pieces())))
      printed.reset();
  }
  dumps_.front() = {
      .header = keep({.pass = inputPass, .language = language, .phase = Phase::Input}),
      .body =
          TRY(reader_.readFile(printed ? *printed : input_->text, language, !twoFiles || !nests)),
      .number = 1,
      .isPrinted = twoFiles || fromLlvm || printed};
  if (!dumps_.front().body->unit)
    return fail(ErrorKind::BadInput, "{}: {}", input_->name, dumps_.front().body->problem);
  return {};
}

Result<void> TraceBuilder::commit(const TraceOrigin &origin, const WrapperTable &wrappers,
                                  const std::stop_token &stop) {
  if (!hasDumps() && origin.recording)
    TRY(adoptNoDump(dumps_.empty() ? Language::Mlir : dumps_.front().header.language,
                    contents_.segments.empty() ? 1 : contents_.segments.back().line + 1,
                    "the command ran no pass that could be recorded"));
  if (!hasDumps())
    TRY(adoptBareIr(origin.sourceName));
  // With no pass after it, a dump of the input is just IR.
  if (dumps_.back().header.phase == Phase::Input)
    dumps_.back().header.phase = Phase::Alone;
  if (input_)
    TRY(adoptInput());
  TRY(withdrawMixedDumps());
  reportDamage();
  reader_.forget();
  TRY(analyzeLog(std::move(dumps_), wrappers, writer_, stop, contents_));
  placeLaunches();
  return writer_.commit(origin, contents_);
}

} // namespace irscope
