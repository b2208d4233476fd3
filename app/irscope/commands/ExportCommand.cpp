#include "app/irscope/Console.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"

#include <unistd.h>

#include <iostream>

namespace irscope {
namespace {

class ExportCommand : public Command {
public:
  std::string name() const override { return "export"; }
  std::string summary() const override { return "Print the log that a trace was made from"; }

  std::vector<Option> options() override {
    return {
        trace_.option(),
        {"--log", &log_, "Print the log; only what saving added, such as colours, is gone", true}};
  }

  Result<int> run() override {
    const bool toTerminal = isatty(STDOUT_FILENO) != 0;
    TRY(TRY(trace_.open())->exportLog([&](std::string_view bytes) {
      if (toTerminal)
        printText(bytes);
      else
        std::cout << bytes;
    }));
    return 0;
  }

private:
  TraceArgument trace_;
  bool log_ = false;
};

} // namespace

std::unique_ptr<Command> makeExportCommand() {
  return std::make_unique<ExportCommand>();
}

} // namespace irscope
