#include "actions/replay/InterleavedPtx.h"

#include "core/query/source/SourceFile.h"
#include "core/support/Shortened.h"
#include "core/support/Text.h"
#include "replay/bundle/PtxLines.h"

#include <map>

namespace irscope {
namespace {

constexpr size_t longestCommentBytes = 160;

/// ptxas refuses all but ASCII, even in a comment.
std::string commentOf(std::string_view text) {
  std::string comment = "\t// " + shortened(text, longestCommentBytes);
  std::replace_if(
      comment.begin() + 1, comment.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return comment;
}

/// Quotes lines of the source, and reads each file once.
class Sources {
public:
  explicit Sources(const Trace &trace) : trace_(trace) {}

  std::string quote(const SourceFrame &frame) {
    const auto [entry, isNew] = files_.try_emplace(frame.file);
    File &file = entry->second;
    if (isNew) {
      file.text = readSource(trace_, frame.file).value_or("");
      file.lines = splitLines(file.text);
    }
    const std::string place = SourceFrame{frame.file, frame.line}.brief();
    const bool isKnown = frame.line >= 1 && frame.line <= std::ssize(file.lines);
    return isKnown ? fmt::format("{}: {}", place, trim(file.lines[frame.line - 1])) : place;
  }

private:
  struct File {
    std::string text;
    std::vector<std::string_view> lines;
  };

  const Trace &trace_;
  std::map<std::string, File> files_;
};

} // namespace

std::string interleave(std::string_view ptx, const StageWording &wording, const Trace &trace) {
  const std::vector<uint32_t> stageLines = stageLinesOf(ptx);
  const bool isStage = !stageLines.empty() && stageLines.front() == 1;
  Sources sources(trace);
  std::string text;
  std::string lastSource;
  uint32_t lastLine = 0;
  size_t number = 0;
  for (const std::string_view code : splitLines(ptx)) {
    const uint32_t line = stageLines[number++];
    const bool startsRun = line != 0 && std::exchange(lastLine, line) != line;
    const auto operation = startsRun ? wording.operationAt(line) : std::nullopt;
    std::string source;
    if (operation && operation->source)
      source = commentOf(sources.quote(*operation->source));
    if (operation && std::exchange(lastSource, source) == source)
      source.clear();
    // A stage of PTX keeps the numbers of its lines.
    if (isStage || !operation) {
      text.append(code).append(source) += '\n';
      continue;
    }
    const std::string place = operation->line != 0 ? fmt::format("line {}: ", operation->line) : "";
    text += fmt::format("{}{}{}\n{}\n", source, source.empty() ? "" : "\n",
                        commentOf(place + operation->text), code);
  }
  return text;
}

} // namespace irscope
