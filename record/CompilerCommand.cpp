#include "record/CompilerCommand.h"

#include "core/producers/Producer.h"
#include "core/support/Text.h"
#include "record/CommandRun.h"

#include <QFile>
#include <QStandardPaths>
#include <re2/re2.h>

#include <future>

namespace irscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view scriptKind = "script";
constexpr size_t none = std::string_view::npos;

bool matches(const std::string &word, std::string_view pattern) {
  return RE2::FullMatch(word, RE2(std::string(pattern)));
}

std::vector<const CompilerTool *> allTools() {
  std::vector<const CompilerTool *> tools;
  for (const Producer &producer : producers())
    for (const CompilerTool &tool : producer.tools)
      tools.push_back(&tool);
  return tools;
}

/// Empty where the word names no program.
fs::path programNamed(const std::string &word, const fs::path &folder) {
  const fs::path path = word.find('/') == none ? fs::path(word) : fs::absolute(folder / word);
  return QStandardPaths::findExecutable(QString::fromStdString(path)).toStdString();
}

/// The position of the program that does the work.
size_t skipLaunchers(const RecordOptions &options) {
  const std::vector<std::string> &words = options.command;
  const auto isLauncher = [](const fs::path &word) {
    return isAnyOf(word.filename().native(),
                   {"env", "time", "timeout", "nice", "taskset", "setarch", "ccache"});
  };
  for (size_t position = 0; isLauncher(words.front()) && position < words.size(); ++position)
    if (!isLauncher(words[position]) && !programNamed(words[position], options.folder).empty())
      return position;
  return 0;
}

/// Whether the program's file holds the pattern.
bool holds(const fs::path &program, const std::string &pattern) {
  QFile file(program);
  const uchar *start = file.open(QIODevice::ReadOnly) ? file.map(0, file.size()) : nullptr;
  return start != nullptr && RE2::PartialMatch({reinterpret_cast<const char *>(start),
                                                static_cast<size_t>(file.size())},
                                               RE2(pattern, RE2::Latin1));
}

/// A script that does not pass its arguments on would do its work when asked for its help.
bool canBeAsked(const fs::path &program) {
  return !holds(program, "^#!") || holds(program, R"("\$@")");
}

bool holdsMark(const fs::path &program, std::string_view mark) {
  // A program that links MLIR's library names it in capitals.
  return !mark.empty() && canBeAsked(program) && holds(program, fmt::format("(?i){}", mark));
}

/// What the program prints on either stream, or nothing.
std::string ask(std::vector<std::string> words, const std::vector<std::string_view> &question,
                const RecordOptions &options) {
  words.insert(words.end(), question.begin(), question.end());
  std::string answer;
  const auto take = [&](std::string_view text) { answer += text; };
  const Result<CommandEnd> end = runCommand({.words = std::move(words),
                                             .folder = options.folder,
                                             .input = CommandRun::Input::Unreadable,
                                             .onOutput = take,
                                             .onErrors =
                                                 [&](std::string_view text) {
                                                   take(text);
                                                   return Result<void>();
                                                 },
                                             .stop = options.stop});
  return end && end->status == 0 ? answer : "";
}

/// Whether the help has a line for the flag, with one dash or two.
bool lists(std::string_view help, std::string_view flag) {
  flag = flag.substr(0, flag.find('='));
  const std::string_view name = flag.substr(flag.find_first_not_of('-'));
  return RE2::PartialMatch({help.data(), help.size()}, fmt::format(R"((?m)^ *--?{}[ =])", name));
}

std::string versionIn(std::string_view answer) {
  std::vector<std::string_view> lines = splitLines(answer);
  std::ranges::transform(lines, lines.begin(), trim);
  // The others name the machine, its folders and its targets.
  std::erase_if(lines, [](std::string_view line) {
    return line.find("version") == none && !line.starts_with("release");
  });
  return fmt::format("{}", fmt::join(lines, "; "));
}

} // namespace

std::vector<std::string> recordedKinds() {
  std::vector<std::string> kinds;
  for (const CompilerTool *tool : allTools())
    kinds.emplace_back(tool->name);
  kinds.emplace_back(scriptKind);
  return kinds;
}

Result<std::optional<CompilerCommand>> CompilerCommand::recognize(const RecordOptions &options) {
  const std::vector<std::string> kinds = recordedKinds();
  if (!options.compiler.empty() && std::ranges::count(kinds, options.compiler) == 0)
    return fail(ErrorKind::BadInput, "--compiler {}: expected one of {}", options.compiler,
                fmt::join(kinds, ", "));
  const size_t position = skipLaunchers(options);
  const fs::path program = programNamed(options.command[position], options.folder);
  if (program.empty())
    return fail(ErrorKind::BadInput, "cannot start {}: there is no such program",
                options.command[position]);
  std::error_code absent;
  const auto isNamed = [&](const CompilerTool &tool) {
    // `cc` may be a link to clang.
    return matches(program.filename(), tool.programs) ||
           matches(fs::canonical(program, absent).filename(), tool.programs);
  };
  std::vector<const CompilerTool *> tools = allTools();
  const bool anyIsNamed = std::ranges::any_of(tools, [&](auto *tool) { return isNamed(*tool); });
  for (const CompilerTool *tool : tools) {
    const bool isChosen = tool->name == options.compiler;
    if (!isChosen && (!options.compiler.empty() ||
                      !(anyIsNamed ? isNamed(*tool) : holdsMark(program, tool->mark))))
      continue;
    CompilerCommand command(*tool, options.command, position, program);
    if ((isNamed(*tool) || canBeAsked(program)) && command.probe(options))
      return command;
    if (isChosen) {
      command.isCompiler_ = false;
      command.chooseFlags(std::nullopt);
      return command;
    }
  }
  return std::nullopt;
}

/// Gives whether the program can dump at all.
bool CompilerCommand::probe(const RecordOptions &options) {
  auto end = words_.begin() + static_cast<std::ptrdiff_t>(program_) + 1;
  // As in `rustc +nightly`.
  if (end != words_.end() && end->starts_with('+'))
    ++end;
  const std::vector program(words_.begin(), end);
  auto version = std::async(std::launch::async, ask, program, tool_->version, std::cref(options));
  const std::string help = ask(program, tool_->help, options);
  version_ = versionIn(version.get());
  chooseFlags(help);
  return std::ranges::any_of(tool_->flags.front(), std::bind_front(lists, help));
}

/// With no help to go by, the version is taken to be the newest.
void CompilerCommand::chooseFlags(std::optional<std::string_view> help) {
  const auto isKnown = [&](std::string_view flag) { return !help || lists(*help, flag); };
  const auto choose = [&](const std::vector<std::string_view> &spellings) {
    const auto found = std::ranges::find_if(spellings, isKnown);
    return found == spellings.end() ? std::string_view() : *found;
  };
  flags_.resize(tool_->flags.size());
  std::ranges::transform(tool_->flags, flags_.begin(), choose);
  wholeProgram_ = choose(tool_->wholeProgram);
  const auto anyWordHas = [&](std::string_view text) {
    return std::ranges::any_of(words_, [&](auto &word) { return word.find(text) != none; });
  };
  const std::string_view folderFlag = tool_->ptxFolderFlag;
  hasPtxFolder_ = !folderFlag.empty() && isKnown(folderFlag) && anyWordHas("cuda") &&
                  !anyWordHas(folderFlag.substr(1, folderFlag.size() - 2));
}

std::vector<std::string> CompilerCommand::flags(Dumps dumps, const fs::path &scratch) const {
  std::vector<std::string> own(flags_.begin(), flags_.end());
  if (dumps == Dumps::Trial)
    own[1].clear();
  if (dumps != Dumps::Units)
    own.emplace_back(wholeProgram_);
  if (hasPtxFolder_)
    own.push_back(std::string(tool_->ptxFolderFlag) + (scratch / "ptx").string());
  std::erase(own, "");

  const std::string prefix(tool_->flagPrefix);
  std::vector<std::string> words;
  for (const std::string &flag : own) {
    if (prefix.empty() || prefix.ends_with('='))
      words.push_back(prefix + flag);
    else
      words.insert(words.end(), {prefix, flag});
  }
  return words;
}

std::vector<std::string> CompilerCommand::with(const std::vector<std::string> &flags,
                                               Elision elision) const {
  const auto first = words_.begin() + static_cast<std::ptrdiff_t>(program_) + 1;
  // What follows `--` are a compiler's files.
  const auto last = isCompiler_ ? std::find(first, words_.end(), "--") : words_.end();
  const bool dropsMore = elision == Elision::Dropped && !tool_->eliding.empty();
  const RE2 replaced(dropsMore ? fmt::format("{}|{}", tool_->replaced, tool_->eliding)
                               : std::string(tool_->replaced));
  std::vector words(words_.begin(), first);
  bool isValue = false;
  for (const std::string &word : std::ranges::subrange(first, last)) {
    const bool isPrefix = !word.empty() && word == tool_->flagPrefix;
    if (isPrefix || (!std::exchange(isValue, false) && !RE2::FullMatch(word, replaced))) {
      words.push_back(word);
      continue;
    }
    isValue = matches(word, tool_->withValue);
    if (words.back() == tool_->flagPrefix)
      words.pop_back();
  }
  words.insert(words.end(), flags.begin(), flags.end());
  words.insert(words.end(), last, words_.end());
  return words;
}

} // namespace irscope
