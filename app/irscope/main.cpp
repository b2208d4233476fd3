#include "app/irscope/Completion.h"
#include "app/irscope/Console.h"
#include "app/irscope/Heap.h"
#include "app/irscope/ManPage.h"
#include "app/irscope/commands/Commands.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <iostream>

namespace irscope {
namespace {

void addOption(CLI::App &app, const Option &option) {
  const auto add = [&]<typename Value>(Value *target) {
    if constexpr (std::is_same_v<Value, bool>)
      return app.add_flag(option.names, *target, option.help);
    else
      return app.add_option(option.names, *target, option.help)->allow_extra_args(false);
  };
  CLI::Option *added = std::visit(add, option.target)->required(option.required);
  // CLI11 would wrap -1 around to the greatest value.
  if (std::holds_alternative<uint64_t *>(option.target))
    added->check(CLI::NonNegativeNumber.description(""));
  if (!option.choices.empty())
    added->check(CLI::IsMember(option.choices));
}

/// Copies the words after `--`, and gives the number of those before it.
int takeCommand(const std::vector<std::string_view> &words, std::vector<std::string> &command) {
  const auto mark = std::ranges::find(words, "--");
  if (mark != words.end())
    command.assign(mark + 1, words.end());
  return static_cast<int>(mark - words.begin());
}

Result<Status> run(int argc, char **argv) {
  CLI::App app("Shows what each pass in a compiler's log changed, and runs any stage.", "irscope");
  app.set_version_flag("--version", "irscope " IRSCOPE_VERSION);
  app.require_subcommand(0, 1);
  app.footer("TRACE is a trace or a log. `irscope COMMAND --help` lists a command's options.");
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make : commandMakers)
    commands.push_back(make());

  // These two serve the files in packaging/, and are not for people.
  const std::vector<std::string_view> words(argv + 1, argv + argc);
  if (!words.empty() && (words[0] == "--complete" || words[0] == "--man-commands")) {
    std::cout << (words[0] == "--complete" ? completionsOf(commands, std::span(words).subspan(1))
                                           : manSectionOf(commands));
    return Status::Done;
  }

  bool lacksMark = false;
  for (const std::unique_ptr<Command> &command : commands) {
    CLI::App &subcommand = *app.add_subcommand(command->name(), command->summary())->footer("");
    // Those of the others would take a fifth of a short command's time.
    if (std::ranges::count(words, command->name()) == 0)
      continue;
    for (const Option &option : command->options()) {
      if (option.names != commandOption) {
        addOption(subcommand, option);
        continue;
      }
      subcommand.footer(fmt::format("{}\n  {}", option.names, option.help));
      if (!words.empty() && words[0] == command->name()) {
        argc = 1 + takeCommand(words, *std::get<std::vector<std::string> *>(option.target));
        lacksMark = std::ranges::count(words, "--") == 0;
      }
    }
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success &request) {
    app.exit(request);
    return Status::Done;
  } catch (const CLI::ParseError &error) {
    const std::vector<CLI::App *> chosen = app.get_subcommands();
    if (chosen.empty() && !words.front().starts_with('-'))
      return fail(ErrorKind::BadInput, "there is no command {}; see `irscope --help`",
                  words.front());
    if (lacksMark && app.remaining_size(/*recurse=*/true) > 0)
      return fail(ErrorKind::BadInput,
                  "{0}; see `irscope {1} --help`. A command to record goes after `--`, as in "
                  "`irscope {1} -o run.irdb -- mlir-opt ...`",
                  error.what(), words.front());
    return fail(ErrorKind::BadInput, "{}; see `irscope {}--help`", error.what(),
                chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }
  for (const std::unique_ptr<Command> &command : commands)
    if (app.got_subcommand(command->name()))
      return command->run();
  std::cerr << app.help();
  return Status::BadInput;
}

} // namespace
} // namespace irscope

int main(int argc, char **argv) {
  using namespace irscope;
  tuneHeap();
  Result<Status> status;
  try {
    status = run(argc, argv);
  } catch (const std::bad_alloc &) {
    status = fail(ErrorKind::Environment, "out of memory");
  } catch (const std::exception &error) {
    status = fail(ErrorKind::Environment, "{}", error.what());
  }
  if (status && !std::cout.flush())
    status = fail(ErrorKind::Environment, "cannot write to standard output");
  if (status)
    return exitStatus(*status);
  printError(status.error().message);
  return exitStatus(statusOf(status.error().kind));
}
