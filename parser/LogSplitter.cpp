#include "parser/LogSplitter.h"

#include "core/Text.h"
#include "core/analysis/Crashes.h"
#include "parser/LlvmBody.h"
#include "parser/Mixing.h"
#include "parser/MlirBody.h"

#include <utility>

namespace irscope {
namespace {

/// Other output is passed on in runs of about this size.
constexpr size_t otherRunBytes = 16 << 20;
constexpr size_t quotedBytes = 160;

/// Nearly every line of a log is an indented one that cannot end a header.
bool isPlainCode(std::string_view line) {
  return line.size() > 3 && line.starts_with("  ") && line.ends_with('\n') &&
         line[line.size() - 2] != '/' && line[line.size() - 2] != '*' &&
         line[line.size() - 2] != ':';
}

std::optional<HeaderMatch> findHeader(std::string_view line) {
  std::optional<HeaderMatch> match =
      line.find("// ") == std::string_view::npos ? std::nullopt : findMlirHeader(line);
  return match ? match : findLlvmHeader(line);
}

std::string_view keep(std::string_view line, std::vector<char> &copy) {
  copy.assign(line.begin(), line.end());
  return {copy.data(), copy.size()};
}

} // namespace

Result<void> LogSplitter::feed(std::string_view chunk) {
  while (!chunk.empty()) {
    if (body_ && partialLine_.empty())
      chunk.remove_prefix(takePlainCode(chunk));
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
  return emit(false);
}

/// Does what takeLine() would, for the lines that need the least. Gives their length.
size_t LogSplitter::takePlainCode(std::string_view chunk) {
  chunk = chunk.substr(0, maxDumpBytes_ - std::min(maxDumpBytes_, text_.size()));
  size_t taken = 0;
  while (true) {
    const std::string_view rest = chunk.substr(taken);
    const std::string_view line = rest.substr(0, rest.find('\n') + 1);
    const bool plain =
        isPlainCode(line) || (!line.empty() && !mayBeHeader(line) && !startsCrash(line));
    if (!plain || !body_->accepts(line))
      break;
    taken += line.size();
    ++line_;
  }
  text_ += chunk.substr(0, taken);
  return taken;
}

Result<void> LogSplitter::takeLine(std::string_view line) {
  if ((body_ && isPlainCode(line)) || !mayBeHeader(line)) {
    TRY(takeText(line));
  } else if (const std::optional<HeaderMatch> match = findHeader(keep(line, nextHeaderLine_))) {
    TRY(takeHeader(line, *match));
  } else {
    sink_.onWarning(
        {line_, fmt::format("this looks like a dump's header, but is not understood: {}",
                            trim(line.substr(0, quotedBytes)))});
    // It may as well be a string that the end of the log has cut short.
    if (body_ && body_->isComplete())
      TRY(emit(line.ends_with('\n')));
    TRY(takeText(line));
  }
  line_ += line.ends_with('\n') ? 1 : 0;
  return {};
}

Result<void> LogSplitter::takeHeader(std::string_view line, const HeaderMatch &match) {
  const std::string_view lead = line.substr(0, match.column);
  const bool interrupts = !trim(lead).empty() && body_ && !body_->isComplete() &&
                          !trim(text_).empty() && header_.effect == Effect::Unstated;
  const bool mixed = interrupts || mayBeHeader(lead);
  if (mixed)
    sink_.onWarning({line_, fmt::format("a header starts in the middle of another dump: either the "
                                        "log was cut here, or {}",
                                        mixedText)});
  if (!interrupts)
    TRY(emit(true));
  if (!lead.empty())
    TRY(takeText(lead));
  TRY(emit(true, interrupts ? "the dump is cut short by the next header" : ""));

  header_ = match.header;
  headerLine_.swap(nextHeaderLine_);
  headerText_ = {headerLine_.data() + match.column, match.end - match.column};
  startLine_ = line_;
  if (header_.language == Language::Mlir)
    body_ = std::make_unique<MlirBody>();
  else
    body_ = std::make_unique<LlvmBody>();
  // MLIR prints each dump under a lock; LLVM's are written token by token.
  mixed_ = mixed && header_.language != Language::Mlir;
  if (header_.effect == Effect::Unchanged)
    TRY(emit(true));
  return match.end < line.size() ? takeText(line.substr(match.end)) : Result<void>();
}

Result<void> LogSplitter::takeText(std::string_view text) {
  if (body_ && text_.size() + text.size() > maxDumpBytes_) {
    const int64_t bodyLine = startLine_ + 1;
    std::string body = std::exchange(text_, {});
    TRY(emit(true,
             fmt::format("the dump is larger than the limit of {} MiB; add {}", maxDumpBytes_ >> 20,
                         header_.language == Language::Mlir
                             ? "--mlir-elide-elementsattrs-if-larger=16"
                             : "-filter-print-funcs")));
    text_ = std::move(body);
    startLine_ = bodyLine;
  }
  if (body_ ? startsCrash(text) || !body_->accepts(text) : text_.size() >= otherRunBytes)
    TRY(emit(false));
  if (!body_ && text_.empty())
    startLine_ = line_;
  text_ += text;
  return {};
}

Result<void> LogSplitter::emit(bool headerFollows, std::string problem) {
  if (body_) {
    const bool needsNoIr = header_.effect != Effect::Unstated && trim(text_).empty();
    if (problem.empty() && mixed_)
      problem = "its text may be mixed with another thread's";
    else if (problem.empty() && !needsNoIr &&
             (!body_->isComplete() || (!headerFollows && body_->lacksItsEnd(text_))))
      problem = "the dump is cut short";
    TRY(sink_.onDump({header_, startLine_, headerText_, text_, std::move(problem)}));
  } else if (!text_.empty()) {
    TRY(sink_.onOther(text_, startLine_));
  }
  body_.reset();
  text_.clear();
  return {};
}

} // namespace irscope
