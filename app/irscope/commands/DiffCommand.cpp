#include "actions/stages/DiffAction.h"
#include "app/irscope/Console.h"
#include "app/irscope/DiffOptions.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"

#include <array>
#include <charconv>

namespace irscope {
namespace {

class DiffCommand : public Command {
public:
  std::string name() const override { return "diff"; }
  std::string summary() const override { return "Show what a stage changed, or compare two"; }

  std::vector<Option> options() override {
    return style_.after(
        {trace_.option(),
         {"N", &stageOrFile_, "The stage; or another file of IR, to compare the two files", true},
         {"M", &other_, "Another stage: compare the whole modules after N and after M"},
         {"--against", &against_, "Take stage M, by default N, from this other trace"},
         {"--whole", &whole_, "Compare the whole module, not only what was dumped"},
         {"--locations", &locations_, "Count a line whose source location differs as changed"},
         {"--text", &text_, "Compare plain lines as printed, so that renumbered names count"},
         trace_.inputOption(),
         {"--json", &json_, "Print JSON"}});
  }

  Result<Status> run() override {
    TRY(style_.check());
    const auto [log, otherLog] = TRY(chooseStages());
    const DiffMode mode = text_        ? DiffMode::Text
                          : locations_ ? DiffMode::Locations
                                       : DiffMode::Structural;
    const auto [report, status, caveats] = TRY(
        other_
            ? diffStagePair(log.trace(), otherLog.trace(), {stage_, *other_, Extent::Whole, mode})
            : diffOneStage(log.trace(), {stage_, whole_ ? Extent::Whole : Extent::Unit, mode}));
    if (json_)
      printJson(toJson(report, style_.context()));
    else
      print(report);
    return status;
  }

private:
  /// Works out N and M, and gives their traces.
  Result<LogPair> chooseStages() {
    const char *const end = stageOrFile_.data() + stageOrFile_.size();
    const auto [last, error] = std::from_chars(stageOrFile_.data(), end, stage_);
    const bool namesFile = last != end || error != std::errc();
    if (!namesFile && against_.empty()) {
      const LoadedLog log = TRY(trace_.open());
      return LogPair{log, log};
    }
    if (namesFile && !std::filesystem::exists(stageOrFile_))
      return fail(ErrorKind::BadInput, "{} is neither a stage's number nor a file", stageOrFile_);
    const auto [log, other] =
        TRY(trace_.openWith(TraceArgument(namesFile ? stageOrFile_ : against_)));
    if (namesFile)
      stage_ = log.trace().stages().back().index;
    other_ = other_.value_or(namesFile ? other.trace().stages().back().index : stage_);
    names_ = {" of " + log.trace().sourceName(), " of " + other.trace().sourceName()};
    return LogPair{log, other};
  }

  void print(const DiffReport &report) const {
    printText(other_
                  ? fmt::format("stage {}{} against stage {}{}: {}\n", stage_, names_[0], *other_,
                                names_[1], report.differs() ? "they differ" : "the same")
                  : describeOutcome(report.stage) + '\n');
    if (report.diff && report.diff->foldsEveryChange)
      printText(locations_
                    ? "Only names, or the spelling of locations, differ; --text shows them.\n"
                    : "Only locations or names differ; --locations and --text show them.\n");
    if (report.diff)
      style_.print(*report.diff,
                   fmt::format("{} stage {}{}", other_ ? "after" : "before", stage_, names_[0]),
                   fmt::format("after stage {}{}", other_.value_or(stage_), names_[1]));
  }

  TraceArgument trace_;
  std::string stageOrFile_;
  std::string against_;
  /// What follows each side's number, where they are of different traces.
  std::array<std::string, 2> names_;
  int stage_ = 0;
  std::optional<int> other_;
  bool whole_ = false;
  bool locations_ = false;
  bool text_ = false;
  DiffOptions style_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeDiffCommand() {
  return std::make_unique<DiffCommand>();
}

} // namespace irscope
