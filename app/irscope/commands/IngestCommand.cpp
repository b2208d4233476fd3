#include "app/irscope/StageReport.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"

#include <nlohmann/json.hpp>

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

  Result<int> run() override {
    const std::shared_ptr<const Trace> trace = TRY(log_.ingestInto(output_));
    if (json_)
      printJson({{"trace", output_}, {"stageCount", trace->stages().size()}});
    else
      printText(fmt::format("{}: {}\n", output_, describeTotals(*trace)));
    return 0;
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
