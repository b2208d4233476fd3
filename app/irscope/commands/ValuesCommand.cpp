#include "actions/replay/ValueWords.h"
#include "actions/replay/ValuesAction.h"
#include "app/irscope/Console.h"
#include "app/irscope/Interruption.h"
#include "app/irscope/StatusLine.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/InputOptions.h"
#include "core/support/OutputFiles.h"
#include "core/support/Shortened.h"
#include "core/support/Text.h"

namespace irscope {
namespace {

constexpr int usualRows = 16;
constexpr int usualJsonValues = 4096;
constexpr size_t usualElements = 8;

void printHistory(const ValueHistory &history, const AddressNames &addresses, uint64_t limit,
                  size_t longest) {
  printText(fmt::format("\n{}\n", describeHistory(history)));
  const size_t shown = std::min<uint64_t>(limit, history.kept());
  std::vector<std::vector<std::string>> rows{{"LAUNCH", "BLOCK", "THREAD", "ITERATION", "VALUE"}};
  for (size_t index = 0; index < shown; ++index) {
    const Sample sample = history.at(index);
    const std::string value = describeSample(history, sample, addresses, longest);
    std::array<std::string, 4> place = describePlace(history, sample);
    for (const std::string_view line : splitLines(value)) {
      const auto [launch, block, thread, iteration] = std::exchange(place, {});
      rows.push_back({launch, block, thread, iteration, std::string(line)});
    }
  }
  if (shown > 0)
    printTable("rrrrl", rows);
  if (shown < history.count())
    printText(fmt::format("and {} more; --limit lists them, and --output saves them\n",
                          history.count() - shown));
}

class ValuesCommand : public Command {
public:
  std::string name() const override { return "values"; }
  std::string summary() const override { return "Show what an operation computed in a run"; }

  std::vector<Option> options() override {
    std::vector<Option> all = stage_.options();
    all.insert(all.begin() + 2,
               {{"--line", &line_, "The operation's line, as `show` prints the stage", true},
                {"--value", &name_, "Only this one of the line's values, as in %4#1"},
                {"--in-launch", &launch_, "Only in this launch of the run, from 1"},
                {"--in-block", &block_, "Only in the block X,Y,Z"},
                {"--in-thread", &thread_, "Only in the thread X,Y,Z of each block"},
                {"--limit", &limit_, "List so many; 0 for all (default: 16, or 4096 in JSON)"},
                {"--full", &isFull_, "Print every element of a tensor or vector"},
                {"-o,--output", &output_, "A .npy file for all of the line's first value"}});
    std::ranges::move(inputs_.optionsWithDevice(), std::back_inserter(all));
    return all;
  }

  Result<Status> run() override {
    const int limit = limit_.value_or(stage_.json ? usualJsonValues : usualRows);
    if (limit < 0)
      return fail(ErrorKind::BadInput, "--limit {}: expected a number from 0", limit);
    const uint64_t most = limit == 0 ? UINT64_MAX : limit;
    const auto [report, status, caveats] = TRY(ask());
    printCaveats(caveats);
    // A report would become part of the file.
    if (!output_.empty() && isStandardOutput(output_))
      return status;
    if (stage_.json) {
      printJson(toJson(report, most));
      return status;
    }
    const ObservedValues &observed = report.observed;
    printText(fmt::format("stage {}, line {}: {}\n", report.stage, report.line,
                          shortened(observed.text, 200)));
    for (const ValueHistory &history : observed.values)
      printHistory(history, observed.addresses, most, isFull_ ? SIZE_MAX : usualElements);
    if (observed.fault)
      printText(fmt::format("\nThe run stopped at a fault: {}\n", observed.fault->message));
    if (!output_.empty())
      printText(fmt::format("\nSaved {} in {}\n", observed.values.front().name(), output_));
    return status;
  }

private:
  Result<Answer<ValuesReport>> ask() const {
    ValuesRequest request{{TRY(inputs_.checkedRequest(stage_)), line_,
                           TRY(parseProbeFilter(launch_, block_, thread_))},
                          name_,
                          {output_, stage_.trace.paths()}};
    const LoadedLog log = TRY(stage_.trace.open());
    const Interruption interruption;
    StatusLine line;
    line.show(fmt::format("replaying stage {}", stage_.request.stage));
    return findValues(log.trace(), std::move(request), interruption.token());
  }

  StageOptions stage_;
  InputOptions inputs_;
  int line_ = 0;
  std::string name_;
  std::string launch_;
  std::string block_;
  std::string thread_;
  std::optional<int> limit_;
  bool isFull_ = false;
  std::string output_;
};

} // namespace

std::unique_ptr<Command> makeValuesCommand() {
  return std::make_unique<ValuesCommand>();
}

} // namespace irscope
