#include "actions/history/FindAction.h"
#include "actions/text/Words.h"
#include "app/irscope/Console.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "core/ir/Demangle.h"

namespace irscope {
namespace {

void print(const std::vector<FoundStage> &found) {
  constexpr size_t nameBytes = 40;
  constexpr size_t lineBytes = 120;
  const auto count = [](char sign, int lines) {
    return lines == 0 ? "" : fmt::format("{}{}", sign, lines);
  };
  std::vector<std::vector<std::string>> rows{
      {"STAGE", "NEW", "GONE", "TOTAL", "PASS", "IN", "LINE"}};
  for (const FoundStage &each : found) {
    const Sighting &sighting = each.sighting;
    rows.push_back(
        {describeOrigin({sighting.stage, sighting.cause}), count('+', sighting.appeared),
         count('-', sighting.disappeared), std::to_string(sighting.total),
         sighting.cause == Cause::FirstSight ? "(first seen)" : shortPassName(each.stage),
         shortened(demangle(sighting.symbol), nameBytes), shortened(each.line(), lineBytes)});
  }
  if (found.empty())
    printText(fmt::format("{}\n", nothingFound));
  else
    printTable("rrrrlll", rows);
}

class FindCommand : public Command {
public:
  std::string name() const override { return "find"; }
  std::string summary() const override {
    return "List the stages where matching lines appear or disappear";
  }

  std::vector<Option> options() override {
    return {trace_.option(),
            {"PATTERN", &pattern_.text, "A regular expression, as RE2 takes them", true},
            {"-F,--fixed", &pattern_.fixed, "Take the pattern as plain text"},
            {"-i,--ignore-case", &pattern_.ignoreCase, "Let capitals match small letters"},
            trace_.inputOption(),
            {"--json", &json_, "Print JSON"}};
  }

  Result<Status> run() override {
    const auto [found, status, caveats] = TRY(findLines(TRY(trace_.open()), pattern_));
    if (json_)
      printJson(toJson(found));
    else
      print(found);
    return status;
  }

private:
  TraceArgument trace_;
  Pattern pattern_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeFindCommand() {
  return std::make_unique<FindCommand>();
}

} // namespace irscope
