#include "parser/LogSplitter.h"

#include "core/Text.h"
#include "core/analysis/Crashes.h"
#include "core/analysis/llvm/LlvmUnits.h"
#include "core/ir/Reserve.h"
#include "parser/LineShapes.h"
#include "parser/LlvmBody.h"
#include "parser/MlirBody.h"

#include <algorithm>
#include <utility>

namespace irscope {
namespace {

using Sign = MixingDetector::Sign;

constexpr size_t none = std::string_view::npos;
/// Other output is passed on in runs of about this size.
constexpr size_t otherRunBytes = 16 << 20;

/// No header is as long.
constexpr size_t longLineBytes = 1 << 20;
constexpr size_t quotedBytes = 160;

/// Nearly every line of a log is an indented one that cannot end a header.
bool isPlainCode(std::string_view line) {
  return line.size() > 3 && line.starts_with("  ") && line.ends_with('\n') &&
         line[line.size() - 2] != '/' && line[line.size() - 2] != '*' &&
         line[line.size() - 2] != ':';
}

bool isCut(std::string_view line) {
  line.remove_suffix(line.ends_with('\n') ? 1 : 0);
  return line.ends_with(cutMark.back()) && line.ends_with(cutMark);
}

bool isComment(std::string_view line) {
  return line.starts_with(';') || line.starts_with("\t;");
}

/// Whether another program wrote into `last`, and `line` is what remained of that. Any other
/// remainder is no line of IR, and the dump's body says so.
bool isRemainder(std::string_view last, std::string_view line) {
  return (line == "\n" || isComment(line) || isComment(last) || line.starts_with("   ;")) &&
         endsInProse(last);
}

bool endsAbruptly(std::string_view line) {
  OpenBrackets brackets;
  brackets.feed(trim(line));
  return (brackets.stopsShort() && !isComment(line)) || endsInProse(line) || line.ends_with("= \n");
}

bool isWholeLlvmLine(std::string_view line) {
  return line.starts_with("  %") || line.starts_with("# Machine code") ||
         (isLlvmEntity(line) && !line.starts_with('%'));
}

bool reportsFailure(std::string_view line) {
  return startsCrash(line) || (!line.starts_with(' ') && line.find("error: ") < line.find('"'));
}

std::optional<HeaderMatch> findHeader(std::string_view line) {
  std::optional<HeaderMatch> match = line.find("// ") == none ? std::nullopt : findMlirHeader(line);
  return match ? match : findLlvmHeader(line);
}

std::string_view keep(std::string_view line, std::vector<char> &copy) {
  copy.assign(line.begin(), line.end());
  return {copy.data(), copy.size()};
}

/// Doubling would hold one and a half times the limit while it copies, and could reach twice it.
void append(std::string &text, std::string_view more, size_t limit) {
  const size_t size = text.size() + more.size();
  if (size > text.capacity() && size > limit / 32) {
    text.reserve(size > limit / 4 ? std::max(size, limit + limit / 32) : limit / 4);
    preferHugePages(text.data(), text.capacity());
  }
  text += more;
}

} // namespace

Result<void> LogSplitter::feed(std::string_view chunk) {
  while (!chunk.empty()) {
    if (body_ && partialLine_.empty() && pending_.text.empty() && damage_ == Damage::None)
      chunk.remove_prefix(takePlainCode(chunk));
    const size_t lineEnd = chunk.find('\n');
    const bool endsLine = lineEnd != none;
    const std::string_view part = endsLine ? chunk.substr(0, lineEnd + 1) : chunk;
    chunk.remove_prefix(part.size());
    if (endsLine && partialLine_.empty()) {
      TRY(takeLine(part));
      continue;
    }
    append(partialLine_, part, options_.maxDumpBytes);
    // Only a dump that can hold a long line needs it whole.
    if (body_ && partialLine_.size() > longLineBytes &&
        text_.size() + partialLine_.size() > options_.maxDumpBytes)
      refuse();
    const bool isDropped = damage_ == Damage::TooLarge && partialLine_.size() > longLineBytes;
    if (isDropped) {
      // Its indent keeps the rest of the line from being taken for anything.
      std::string(endsLine ? "" : "  ").swap(partialLine_);
      line_ += endsLine ? 1 : 0;
    } else if (endsLine || (!body_ && partialLine_.size() > otherRunBytes)) {
      TRY(takeLine(std::exchange(partialLine_, {})));
    }
  }
  return {};
}

Result<void> LogSplitter::finish() {
  if (!partialLine_.empty())
    TRY(takeLine(std::exchange(partialLine_, {})));
  mixing_ = {};
  return emit(false);
}

/// Does what takeLine() would, for the lines that need the least. Gives their length.
size_t LogSplitter::takePlainCode(std::string_view chunk) {
  chunk = chunk.substr(0, options_.maxDumpBytes - std::min(options_.maxDumpBytes, text_.size()));
  size_t taken = 0;
  for (std::string_view last = lastLine();;) {
    const std::string_view rest = chunk.substr(taken);
    const std::string_view line = rest.substr(0, rest.find('\n') + 1);
    const bool plain =
        isPlainCode(line) || (!line.empty() && !mayBeHeader(line) && !startsCrash(line));
    if (!plain || isCut(line) || (!options_.isTyped && isRemainder(last, line)) ||
        !body_->accepts(line))
      break;
    taken += line.size();
    last = line;
    ++line_;
  }
  append(text_, chunk.substr(0, taken), options_.maxDumpBytes);
  return taken;
}

Result<void> LogSplitter::takeLine(std::string_view line) {
  if ((body_ && isPlainCode(line)) || !mayBeHeader(line))
    TRY(takeText(line));
  else if (const std::optional<HeaderMatch> match = findHeader(keep(line, nextHeaderLine_)))
    TRY(takeHeader(line, *match, Damage::None));
  else
    TRY(takeUnknownHeader(line));
  line_ += line.ends_with('\n') ? 1 : 0;
  return {};
}

Result<void> LogSplitter::takeUnknownHeader(std::string_view line) {
  // Its pass ran all the same, and without a stage its work would go to the next. Where no header
  // at all is understood, though, they are of a form that is new.
  const std::optional<HeaderMatch> match =
      findBrokenHeader({nextHeaderLine_.data(), nextHeaderLine_.size()});
  if (match && (isCut(line) || (!headerLine_.empty() && line.ends_with('\n'))))
    return takeHeader(line, *match, isCut(line) ? Damage::CutLines : Damage::BrokenLine);
  if (!isCut(line)) {
    noteSign(body_ && !body_->isComplete() && line.ends_with('\n') ? Sign::Interruption
                                                                   : Sign::OtherDamage);
    sink_.onWarning(
        {line_, fmt::format("this looks like a dump's header, but is not understood: {}",
                            trim(line.substr(0, quotedBytes)))});
  }
  // It may as well be a string that the end of the log has cut short.
  if (body_ && body_->isComplete())
    TRY(emit(line.ends_with('\n')));
  return takeText(line);
}

Result<void> LogSplitter::takeHeader(std::string_view line, const HeaderMatch &match,
                                     Damage damage) {
  const std::string_view lead = line.substr(0, match.column);
  const bool hasLead = !trim(lead).empty();
  const bool needsIr = body_ && damage_ == Damage::None && header_.effect == Effect::Unstated;
  const bool interrupts = needsIr && hasLead && !trim(text_).empty() && isOpen();
  const bool sharesLine = interrupts || mayBeHeader(lead);
  if (sharesLine || (needsIr && !body_->isComplete() && !endsInProse(lastLine())) ||
      (hasLead && mixing_.sawInterruption() && !isProse(lead)))
    noteSign(Sign::Interruption);
  if (damage == Damage::BrokenLine || mayBeHeader(lead))
    noteSign(Sign::Remainder);
  if (interrupts)
    damage_ = Damage::Interrupted;
  else
    TRY(emit(true));
  if (!lead.empty())
    TRY(takeText(lead));
  TRY(emit(true));

  header_ = match.header;
  headerLine_.swap(nextHeaderLine_);
  headerText_ = {headerLine_.data() + match.column, match.end - match.column};
  startLine_ = line_;
  examinedBytes_ = none;
  if (header_.language == Language::Mlir) {
    body_ = std::make_unique<MlirBody>(options_.isTyped);
  } else {
    const bool isScc = header_.operation == llvm_unit::scc;
    body_ = std::make_unique<LlvmBody>(isScc ? std::ranges::count(header_.symbol, ',') + 1 : 1,
                                       options_.isTyped);
  }
  // MLIR prints each dump under a lock; LLVM's are written token by token.
  damage_ = sharesLine && header_.language != Language::Mlir ? Damage::Interrupted : damage;
  if (header_.effect == Effect::Unchanged)
    TRY(emit(true));
  return match.end < line.size() ? takeText(line.substr(match.end)) : Result<void>();
}

Result<void> LogSplitter::takeText(std::string_view text) {
  if (body_ && text_.size() + text.size() > options_.maxDumpBytes)
    refuse();
  if (body_ && takeIntoDump(text))
    return {};
  if (body_)
    TRY(emitDump(false));
  if (text_.size() >= otherRunBytes)
    TRY(emit(false));
  if (text_.empty())
    startLine_ = line_;
  text_ += text;
  return {};
}

/// Gives false where the dump ends before this line.
bool LogSplitter::takeIntoDump(std::string_view line) {
  if (damage_ == Damage::None ? startsCrash(line) : reportsFailure(line))
    return false;
  if (damage_ == Damage::TooLarge)
    return true;
  const bool isBlank = trim(line).empty();
  if (damage_ != Damage::None) {
    setAside();
  } else if (isBlank && !pending_.text.empty()) {
    pending_.text += line;
    return true;
  } else if (isCut(line) && !options_.isTyped && (!body_->isComplete() || !isProse(line))) {
    setAside();
    damage_ = Damage::CutLines;
  } else if (!options_.isTyped && pending_.text.empty() && isRemainder(lastLine(), line)) {
    damage_ = Damage::BrokenLine;
  } else if (resumesDump(line) && body_->accepts(line)) {
    setAside();
  } else if (mayWait() && isProse(line) && !marksExcerpt(line)) {
    pending_.line = pending_.text.empty() ? line_ : pending_.line;
    pending_.text += line;
    return true;
  } else {
    noteStray(line);
    return false;
  }
  append(text_, line, options_.maxDumpBytes);
  return true;
}

/// After much other output a dump is taken to be over, and soon if nothing says otherwise.
bool LogSplitter::mayWait() const {
  constexpr size_t briefBytes = 256;
  constexpr size_t longBytes = 64 << 10;
  return pending_.text.size() < briefBytes ||
         (pending_.text.size() < longBytes && (hasForeignLines_ || isOpen()));
}

bool LogSplitter::resumesDump(std::string_view line) const {
  if (pending_.text.empty())
    return true;

  if (endsAbruptly(lastLine()))
    return false;
  // The costly questions are asked only up to the first time that the dump goes on.
  return !foreign_.text.empty() || isOpen() || body_->isExtendedBy(text_, line);
}

/// The dump goes on, so the pending lines were written into it. The blank ones are its own.
void LogSplitter::setAside() {
  if (pending_.text.empty())
    return;
  hasForeignLines_ = true;
  foreign_.line = foreign_.text.empty() ? pending_.line : foreign_.line;
  for (const std::string_view line : splitLines(pending_.text))
    (trim(line).empty() ? text_ : foreign_.text).append(line) += '\n';
  pending_.text.clear();
}

/// Weighs the line that ends a dump, and is not surely another program's.
void LogSplitter::noteStray(std::string_view line) {
  const bool startsMore =
      line.starts_with("// ") || line.starts_with("; ModuleID") ||
      (!trim(line).starts_with('%') && line.find('{') != none && startsOperation(line));
  if (!line.ends_with('\n') || startsMore ||
      (header_.effect != Effect::Unstated && trim(text_).empty()) || !mayWait())
    return;
  const bool isBroken =
      isOpen() || endsAbruptly(lastLine()) || (pending_.text.empty() && body_->isBrokenBy(line));
  if (isBroken)
    damage_ = marksExcerpt(line) && line.find('^') == none ? Damage::CutShort : Damage::BrokenLine;
  if (damage_ == Damage::BrokenLine || (mixing_.sawInterruption() && pending_.text.empty()))
    noteSign(Sign::Remainder);
  // A whole line of IR in the wrong place is another compiler's.
  if (damage_ == Damage::BrokenLine && pending_.text.empty() && !endsAbruptly(lastLine()) &&
      isWholeLlvmLine(line))
    noteSign(Sign::Interruption);
}

void LogSplitter::noteSign(Sign sign) {

  if (const int64_t first = mixing_.note(sign, startLine_))
    sink_.onMixing(first, line_);
}

bool LogSplitter::isOpen() const {
  if (std::exchange(examinedBytes_, text_.size()) != text_.size())
    isOpen_ = !body_->isComplete() || body_->lacksItsEnd(text_);
  return isOpen_;
}

std::string_view LogSplitter::lastLine() const {
  constexpr size_t examined = 8 << 10;
  const std::string_view end =
      std::string_view(text_).substr(text_.size() - std::min(text_.size(), examined));
  const size_t start = end.size() < 2 ? 0 : end.rfind('\n', end.size() - 2) + 1;
  return start == 0 && end.size() < text_.size() ? std::string_view() : end.substr(start);
}

/// To store that much text would take longer than all else, so it is dropped.
void LogSplitter::refuse() {
  setAside();
  std::string().swap(text_);
  damage_ = Damage::TooLarge;
}

Result<void> LogSplitter::emit(bool headerFollows) {
  if (body_)
    TRY(emitDump(headerFollows));
  if (!text_.empty())
    TRY(sink_.onOther(text_, startLine_));
  text_.clear();
  return {};
}

/// Leaves the pending lines as the start of the text that follows.
Result<void> LogSplitter::emitDump(bool headerFollows) {
  // MLIR ends a dump with blank lines, whose number tells the root from a nested module.
  const bool lacksBlank = header_.language == Language::Mlir && !text_.ends_with("\n\n");
  if (headerFollows && pending_.text.ends_with("\n\n") && (hasForeignLines_ || lacksBlank) &&
      body_->isComplete())
    setAside();
  const bool needsNoIr = header_.effect != Effect::Unstated && trim(text_).empty();
  if (damage_ == Damage::None && !needsNoIr &&
      (headerFollows && pending_.text.empty() ? !body_->isComplete() : isOpen()))
    damage_ =
        endsInProse(lastLine()) && text_.ends_with('\n') ? Damage::BrokenLine : Damage::CutShort;
  if (damage_ != Damage::None && damage_ != Damage::TooLarge && damage_ != Damage::CutLines)
    noteSign(Sign::OtherDamage);
  TRY(sink_.onDump(
      {header_, startLine_, headerText_, text_, std::exchange(damage_, Damage::None)}));
  if (!foreign_.text.empty())
    TRY(sink_.onForeign(std::exchange(foreign_.text, {}), foreign_.line));
  body_.reset();
  text_ = pending_.text;
  pending_.text.clear();
  startLine_ = pending_.line;
  return {};
}

} // namespace irscope
