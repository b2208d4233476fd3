#include "app/irscope/DiffOptions.h"
#include "app/irscope/StageReport.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "core/query/diff/StageDiff.h"

#include <nlohmann/json.hpp>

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
         {"--text", &text_, "Compare plain lines, so that renumbered names count"},
         trace_.inputOption(),
         {"--json", &json_, "Print JSON"}});
  }

  Result<int> run() override {
    TRY(style_.check());
    const auto [trace, otherTrace] = TRY(chooseStages());
    const Stage stage = TRY(trace->stage(stage_));
    const DiffMode mode = text_ ? DiffMode::Text : DiffMode::Structural;
    const Result<Diff> diff =
        other_ ? diffStages(*trace, stage_, *otherTrace, *other_, mode)
               : diffStage(*trace, stage_, whole_ ? Extent::Whole : Extent::Unit, mode);
    // That the log cannot tell what a stage changed is an answer too.
    if (!diff && (other_ || diff.error().kind != ErrorKind::Unsupported))
      return tl::unexpected(diff.error());

    if (json_) {
      Json document{{"stage", stageToJson(stage)},
                    {"other", other_ ? stageToJson(TRY(otherTrace->stage(*other_))) : Json()}};
      document.update(diff ? style_.toJson(*diff)
                           : Json{{"added", nullptr},
                                  {"removed", nullptr},
                                  {"coarse", nullptr},
                                  {"hunks", nullptr}});
      printJson(document);
      return 0;
    }
    printText(heading(stage, diff));
    if (diff)
      style_.print(*diff,
                   fmt::format("{} stage {}{}", other_ ? "after" : "before", stage_, names_[0]),
                   fmt::format("after stage {}{}", other_.value_or(stage_), names_[1]));
    return 0;
  }

private:
  /// Works out N and M, and gives their traces.
  Result<TracePair> chooseStages() {
    const char *const end = stageOrFile_.data() + stageOrFile_.size();
    const auto [last, error] = std::from_chars(stageOrFile_.data(), end, stage_);
    const bool namesFile = last != end || error != std::errc();
    if (!namesFile && against_.empty()) {
      const std::shared_ptr<const Trace> trace = TRY(trace_.open());
      return TracePair{trace, trace};
    }
    if (namesFile && !std::filesystem::exists(stageOrFile_))
      return fail(ErrorKind::BadInput, "{} is neither a stage's number nor a file", stageOrFile_);
    const auto [trace, other] =
        TRY(trace_.openWith(TraceArgument(namesFile ? stageOrFile_ : against_)));
    if (namesFile)
      stage_ = trace->stages().back().index;
    other_ = other_.value_or(namesFile ? other->stages().back().index : stage_);
    names_ = {" of " + trace->sourceName(), " of " + other->sourceName()};
    return TracePair{trace, other};
  }

  std::string heading(const Stage &stage, const Result<Diff> &diff) const {
    if (other_)
      return fmt::format("stage {}{} against stage {}{}: {}\n", stage_, names_[0], *other_,
                         names_[1],
                         diff->linesAdded + diff->linesRemoved == 0 ? "the same" : "they differ");
    return fmt::format("stage {}, {} on {}: {}{}{}\n", stage_,
                       describePass(stage.pass, stage.argument), describeUnit(stage),
                       describeVerdict(stage), stage.reason.empty() ? "" : ": ", stage.reason);
  }

  TraceArgument trace_;
  std::string stageOrFile_;
  std::string against_;
  /// What follows each side's number, where they are of different traces.
  std::array<std::string, 2> names_;
  int stage_ = 0;
  std::optional<int> other_;
  bool whole_ = false;
  bool text_ = false;
  DiffOptions style_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeDiffCommand() {
  return std::make_unique<DiffCommand>();
}

} // namespace irscope
