#include "actions/replay/DoctorAction.h"
#include "app/irscope/Console.h"
#include "app/irscope/commands/Commands.h"

namespace irscope {
namespace {

class DoctorCommand : public Command {
public:
  std::string name() const override { return "doctor"; }
  std::string summary() const override { return "Say which devices and tools were found"; }
  std::vector<Option> options() override { return {{"--json", &json_, "Print JSON"}}; }

  Result<Status> run() override {
    const auto [report, status, caveats] = checkInstallation();
    if (json_)
      printJson(toJson(report));
    else
      for (const auto &[label, text] : describeInstallation(report))
        printText(fmt::format("{:<12} {}\n", label, text));
    for (const std::string &problem : report.installation.problems)
      printError(problem);
    return status;
  }

private:
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeDoctorCommand() {
  return std::make_unique<DoctorCommand>();
}

} // namespace irscope
