#include "app/irscope/StageReport.h"
#include "app/irscope/Table.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "core/ir/Demangle.h"
#include "core/query/history/TextSearch.h"

#include <nlohmann/json.hpp>

namespace irscope {
namespace {

Result<Json> toJson(const Trace &trace, const std::vector<Sighting> &sightings) {
  Json stages = Json::array();
  for (const Sighting &sighting : sightings)
    stages.push_back({{"index", sighting.stage},
                      {"pass", TRY(trace.stage(sighting.stage)).pass},
                      {"cause", originToJson({sighting.stage, sighting.cause})["cause"]},
                      {"appeared", sighting.appeared},
                      {"disappeared", sighting.disappeared},
                      {"total", sighting.total},
                      {"symbol", stringOrNull(sighting.symbol)},
                      {"newLine", stringOrNull(sighting.newLine)},
                      {"oldLine", stringOrNull(sighting.oldLine)}});
  return Json{{"stages", stages}};
}

Result<void> print(const Trace &trace, const std::vector<Sighting> &sightings) {
  constexpr size_t nameBytes = 40;
  constexpr size_t lineBytes = 120;
  const auto count = [](char sign, int lines) {
    return lines == 0 ? "" : fmt::format("{}{}", sign, lines);
  };
  std::vector<std::vector<std::string>> rows{
      {"STAGE", "NEW", "GONE", "TOTAL", "PASS", "IN", "LINE"}};
  for (const Sighting &sighting : sightings)
    rows.push_back(
        {describeOrigin({sighting.stage, sighting.cause}), count('+', sighting.appeared),
         count('-', sighting.disappeared), std::to_string(sighting.total),
         sighting.cause == Cause::FirstSight ? "(first seen)"
                                             : shortPassName(TRY(trace.stage(sighting.stage))),
         shortened(demangle(sighting.symbol), nameBytes),
         shortened(sighting.appeared > 0 ? sighting.newLine : sighting.oldLine, lineBytes)});
  if (sightings.empty())
    printText("No stage has a line that matches.\n");
  else
    printTable("rrrrlll", rows);
  return {};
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

  Result<int> run() override {
    const std::shared_ptr<const Trace> trace = TRY(trace_.open());
    const std::vector<Sighting> sightings =
        TRY(findText(*trace, TRY(History::of(*trace)), pattern_));
    if (json_)
      printJson(TRY(toJson(*trace, sightings)));
    else
      TRY(print(*trace, sightings));
    return 0;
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
