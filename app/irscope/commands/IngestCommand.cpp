#include "actions/text/Words.h"
#include "app/irscope/Console.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"

namespace irscope {
namespace {

class IngestCommand : public Command {
public:
  std::string name() const override { return "ingest"; }
  std::string summary() const override { return "Read a log into a trace"; }

  std::vector<Option> options() override {
    return {log_.logOption(),
            log_.inputOption(),
            {"-o,--output", &output_, "The trace to write, usually NAME.irdb", true},
            {"--json", &json_, "Print JSON"}};
  }

  Result<Status> run() override {
    const auto [ingested, status, caveats] = TRY(log_.ingestInto(output_));
    if (json_)
      printJson(toJson(ingested));
    else
      printText(fmt::format("{}: {}\n", output_, describeTotals(ingested.log.trace())));
    return status;
  }

private:
  TraceArgument log_;
  std::string output_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeIngestCommand() {
  return std::make_unique<IngestCommand>();
}

} // namespace irscope
