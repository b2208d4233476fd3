#include "parser/LogSplitter.h"

#include "parser/MlirHeader.h"

namespace irscope {
namespace {

/// Other output is passed on in runs of about this size.
constexpr size_t otherRunBytes = 16 << 20;

} // namespace

Result<void> LogSplitter::feed(std::string_view chunk) {
  while (!chunk.empty()) {
    const size_t lineEnd = chunk.find('\n');
    const bool endsLine = lineEnd != std::string_view::npos;
    const std::string_view part = endsLine ? chunk.substr(0, lineEnd + 1) : chunk;
    chunk.remove_prefix(part.size());
    if (endsLine && partialLine_.empty()) {
      TRY(takeLine(part));
      continue;
    }
    partialLine_ += part;
    if (endsLine || partialLine_.size() > maxDumpBytes_)
      TRY(takeLine(std::exchange(partialLine_, {})));
  }
  return {};
}

Result<void> LogSplitter::finish() {
  if (!partialLine_.empty())
    TRY(takeLine(std::exchange(partialLine_, {})));
  return emit();
}

Result<void> LogSplitter::takeLine(std::string_view line) {
  if (std::optional<HeaderMatch> match = findMlirHeader(line)) {
    if (match->column > 0)
      TRY(takeText(line.substr(0, match->column)));
    TRY(emit());
    header_ = std::move(match->header);
    headerText_ = line.substr(match->column);
    body_ = {};
    startLine_ = line_;
  } else {
    TRY(takeText(line));
  }
  line_ += line.ends_with('\n') ? 1 : 0;
  return {};
}

Result<void> LogSplitter::takeText(std::string_view text) {
  if (header_ && text_.size() + text.size() > maxDumpBytes_) {
    const int64_t bodyLine = startLine_ + 1;
    std::string body = std::exchange(text_, {});
    TRY(emit(fmt::format("the dump is larger than the limit of {} MiB; add "
                         "--mlir-elide-elementsattrs-if-larger=16",
                         maxDumpBytes_ >> 20)));
    text_ = std::move(body);
    startLine_ = bodyLine;
  }
  if (header_ ? !body_.accepts(text) : text_.size() >= otherRunBytes)
    TRY(emit());
  if (!header_ && text_.empty())
    startLine_ = line_;
  text_ += text;
  return {};
}

Result<void> LogSplitter::emit(std::string problem) {
  if (header_) {
    if (problem.empty() && !body_.isComplete())
      problem = "the dump is cut short";
    TRY(sink_.onDump({*header_, startLine_, headerText_, text_, std::move(problem)}));
  } else if (!text_.empty()) {
    TRY(sink_.onOther(text_, startLine_));
  }
  header_.reset();
  text_.clear();
  return {};
}

} // namespace irscope
