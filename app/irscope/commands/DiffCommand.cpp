#include "app/irscope/DiffPrinter.h"
#include "app/irscope/StageReport.h"
#include "app/irscope/TraceArgument.h"
#include "app/irscope/commands/Commands.h"
#include "core/Text.h"
#include "core/analysis/StageDiff.h"

#include <nlohmann/json.hpp>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <iostream>

namespace irscope {
namespace {

Json lineToJson(const DiffLine &line) {
  if (line.number == 0)
    return nullptr;
  Json marks = Json::array();
  for (const ByteRange mark : line.marks)
    marks.push_back({mark.begin, mark.end});
  return {{"line", line.number}, {"text", line.text}, {"marks", marks}};
}

Json diffToJson(const Diff &diff, int context) {
  constexpr std::array kindNames{"same", "removed", "added", "modified"};
  Json hunks = Json::array();
  for (const Hunk hunk : findHunks(diff, context)) {
    Json &rows = hunks.emplace_back(Json::array());
    for (const DiffRow &row : std::span(diff.rows).subspan(hunk.begin, hunk.end - hunk.begin))
      rows.push_back({{"kind", kindNames[static_cast<size_t>(row.kind)]},
                      {"before", lineToJson(row.before)},
                      {"after", lineToJson(row.after)}});
  }
  return {{"added", diff.linesAdded},
          {"removed", diff.linesRemoved},
          {"coarse", diff.coarse},
          {"hunks", hunks}};
}

class DiffCommand : public Command {
public:
  std::string name() const override { return "diff"; }
  std::string summary() const override { return "Show what a stage changed, or compare two"; }

  std::vector<Option> options() override {
    return {
        trace_.option(),
        {"N", &stageOrFile_, "The stage; or another file of IR, to compare the two files", true},
        {"M", &other_, "Another stage: compare the whole modules after N and after M"},
        {"--against", &against_, "Take stage M, by default N, from this other trace"},
        {"--whole", &whole_, "Compare the whole module, not only what was dumped"},
        {"--text", &text_, "Compare plain lines, so that renumbered names count"},
        {"-y,--side-by-side", &sideBySide_, "Print two columns"},
        {"-U,--context", &context_, "Unchanged lines around each change (default 3)"},
        {"--color", &colour_, "Default auto: on a terminal", false, {"auto", "always", "never"}},
        {"--brackets", &brackets_, "Mark changed tokens as [-old-] and {+new+}"},
        {"--full-lines", &fullLines_, "Never shorten long lines"},
        {"--width", &width_, "Columns for --side-by-side (default: the terminal's, or 160)"},
        trace_.inputOption(),
        {"--json", &json_, "Print JSON"}};
  }

  Result<int> run() override {
    if (context_ < 0 || width_.value_or(1) < 1 || width_.value_or(1) > 100'000)
      return fail(ErrorKind::BadInput, "--context must be 0 or more, and --width 1 to 100000");
    const std::shared_ptr<const Trace> trace = TRY(trace_.open());
    const std::shared_ptr<const Trace> otherTrace = TRY(chooseStages(trace));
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
      document.update(diff ? diffToJson(*diff, context_)
                           : Json{{"added", nullptr},
                                  {"removed", nullptr},
                                  {"coarse", nullptr},
                                  {"hunks", nullptr}});
      printJson(document);
      return 0;
    }
    printText(heading(stage, diff));
    if (diff)
      print(*diff);
    return 0;
  }

private:
  /// Works out N and M, and gives M's trace.
  Result<std::shared_ptr<const Trace>> chooseStages(const std::shared_ptr<const Trace> &trace) {
    const char *const end = stageOrFile_.data() + stageOrFile_.size();
    const auto [last, error] = std::from_chars(stageOrFile_.data(), end, stage_);
    const bool namesFile = last != end || error != std::errc();
    if (!namesFile && against_.empty())
      return trace;
    if (namesFile && !std::filesystem::exists(stageOrFile_))
      return fail(ErrorKind::BadInput, "{} is neither a stage's number nor a file", stageOrFile_);
    std::shared_ptr<const Trace> other =
        TRY(TraceArgument(namesFile ? stageOrFile_ : against_).open());
    if (namesFile)
      stage_ = trace->stages().back().index;
    other_ = other_.value_or(namesFile ? other->stages().back().index : stage_);
    names_ = {" of " + trace->sourceName(), " of " + other->sourceName()};
    return other;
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

  void print(const Diff &diff) const {
    if (diff.linesAdded + diff.linesRemoved == 0)
      return;
    if (diff.coarse)
      printWarning("the texts are too long and repetitive to align in full, so this diff is right "
                   "but may be longer than needed");
    const DiffStyle style = chooseStyle();
    if (sideBySide_)
      std::cout << formatSideBySide(diff, style);
    else
      std::cout << printable(fmt::format("--- {} stage {}{}\n+++ after stage {}{}\n",
                                         other_ ? "after" : "before", stage_, names_[0],
                                         other_.value_or(stage_), names_[1]))
                << formatUnified(diff, style);
  }

  DiffStyle chooseStyle() const {
    const bool terminal = isatty(STDOUT_FILENO) != 0;
    DiffStyle style{.context = context_};
    style.colour = colour_ == "always" ||
                   (colour_ == "auto" && terminal && std::getenv("NO_COLOR") == nullptr);
    const bool forPeople = terminal || sideBySide_;
    style.brackets = brackets_ || (forPeople && !style.colour);
    style.shorten = forPeople && !fullLines_;
    if (winsize size{}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
      style.width = size.ws_col;
    style.width = width_.value_or(style.width);
    return style;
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
  bool sideBySide_ = false;
  int context_ = 3;
  std::string colour_ = "auto";
  bool brackets_ = false;
  bool fullLines_ = false;
  std::optional<int> width_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeDiffCommand() {
  return std::make_unique<DiffCommand>();
}

} // namespace irscope
