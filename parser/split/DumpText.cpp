#include "parser/split/DumpText.h"

#include "core/ir/Crashes.h"
#include "core/ir/IrLanguage.h"
#include "core/ir/LineShapes.h"
#include "core/ir/llvm/LlvmBody.h"
#include "core/ir/mlir/MlirBody.h"
#include "core/support/Reserve.h"
#include "core/support/Text.h"
#include "core/trace/LlvmUnits.h"

#include <algorithm>
#include <utility>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;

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

/// As the usual printers do it, at the top level or in one module.
bool endsFunction(std::string_view line) {
  return line.starts_with('}') || line.starts_with("  }");
}

bool reportsFailure(std::string_view line) {
  return startsCrash(line) || (!line.starts_with(' ') && line.find("error: ") < line.find('"'));
}

} // namespace

void DumpText::begin(const HeaderText &header, Damage damage) {
  language_ = header.language;
  needsIr_ = header.effect == Effect::Unstated;
  damage_ = damage;
  text_.clear();
  known_.beginDump();
  examinedBytes_ = none;
  const bool isScc = header.operation == llvm_unit::scc;
  body_ = irLanguage(language_).startDump(isScc ? std::ranges::count(header.symbol, ',') + 1 : 1,
                                          options_.isTyped);
}

size_t DumpText::takePlainCode(std::string_view chunk, int64_t &lineNumber) {
  if (!pending_.text.empty() || damage_ != Damage::None)
    return 0;
  chunk = chunk.substr(0, options_.maxBytes - std::min(options_.maxBytes, text_.size()));
  std::string_view rest = chunk;
  for (std::string_view last = lastLine(); takeRun(rest, last, lineNumber);) {
  }
  appendWithin(options_.maxBytes, text_, chunk.substr(0, chunk.size() - rest.size()));
  return chunk.size() - rest.size();
}

bool DumpText::takeRun(std::string_view &rest, std::string_view &last, int64_t &lineNumber) {
  const auto followsWell = [&](std::string_view line) {
    return options_.isTyped || !isRemainder(last, line);
  };
  const bool isAtStart = last.empty() || endsFunction(last);
  if (const KnownRuns::Run *run = isAtStart ? known_.find(rest, *body_) : nullptr;
      run != nullptr && followsWell(firstLineOf(rest))) {
    const std::string_view text = rest.substr(0, run->text.size());
    last = text.substr(text.rfind('\n', text.size() - 2) + 1);
    rest.remove_prefix(text.size());
    lineNumber += run->lineCount;
    body_ = run->after->clone();
    known_.skip();
    return true;
  }
  std::unique_ptr<DumpBody> before = isAtStart ? body_->clone() : nullptr;
  const char *const start = rest.data();
  for (const int64_t firstLine = lineNumber;;) {
    const std::string_view line = rest.substr(0, rest.find('\n') + 1);
    const bool plain =
        isPlainCode(line) || (!line.empty() && !mayBeHeader(line) && !startsCrash(line));
    if (!plain || isCut(line) || !followsWell(line) || !body_->accepts(line))
      return false;
    rest.remove_prefix(line.size());
    last = line;
    ++lineNumber;
    if (!endsFunction(line))
      continue;
    if (before)
      known_.keep({start, rest.data()}, lineNumber - firstLine, std::move(before), *body_);
    else
      known_.skip();
    return true;
  }
}

bool DumpText::take(std::string_view line, int64_t lineNumber) {
  const bool isRefused = refusesMore(line.size());
  if (damage_ == Damage::None ? startsCrash(line) : reportsFailure(line))
    return false;
  if (isRefused)
    return true;
  const bool isBlank = trim(line).empty();
  if (damage_ != Damage::None) {
    appendWithin(options_.maxBytes, text_, line);
    return true;
  }
  if (isBlank && !pending_.text.empty()) {
    pending_.text += line;
    return true;
  }
  if (isCut(line) && !options_.isTyped && (!body_->isComplete() || !isProse(line))) {
    setAside();
    damage_ = Damage::CutLines;
  } else if (!options_.isTyped && pending_.text.empty() && isRemainder(lastLine(), line)) {
    damage_ = Damage::BrokenLine;
  } else if (resumesAt(line) && body_->accepts(line)) {
    setAside();
  } else if (mayWait() && isProse(line) && !marksExcerpt(line)) {
    pending_.line = pending_.text.empty() ? lineNumber : pending_.line;
    pending_.text += line;
    return true;
  } else {
    return false;
  }
  appendWithin(options_.maxBytes, text_, line);
  return true;
}

/// After much other output a dump is taken to be over, and soon if nothing says otherwise.
bool DumpText::mayWait() const {
  constexpr size_t briefBytes = 256;
  constexpr size_t longBytes = 64 << 10;
  return pending_.text.size() < briefBytes ||
         (pending_.text.size() < longBytes && (hasForeignLines_ || isOpen()));
}

bool DumpText::resumesAt(std::string_view line) const {
  if (pending_.text.empty())
    return true;
  if (endsAbruptly(lastLine()))
    return false;
  // The costly questions are asked only up to the first time that the dump goes on.
  return !foreign_.text.empty() || isOpen() || body_->isExtendedBy(text_, line);
}

/// The dump goes on, so the pending lines were written into it. The blank ones are its own.
void DumpText::setAside() {
  if (pending_.text.empty())
    return;
  hasForeignLines_ = true;
  foreign_.line = foreign_.text.empty() ? pending_.line : foreign_.line;
  for (const std::string_view line : splitLines(pending_.text))
    (trim(line).empty() ? text_ : foreign_.text).append(line) += '\n';
  pending_.text.clear();
}

/// To store that much text would take longer than all else, so it is dropped.
bool DumpText::refusesMore(size_t bytes) {
  if (text_.size() + bytes > options_.maxBytes) {
    setAside();
    std::string().swap(text_);
    damage_ = Damage::TooLarge;
  }
  return damage_ == Damage::TooLarge;
}

DumpText::Stray DumpText::weighStray(std::string_view line) {
  const bool startsMore =
      line.starts_with("// ") || line.starts_with("; ModuleID") ||
      (!trim(line).starts_with('%') && line.find('{') != none && startsOperation(line));
  if (damage_ != Damage::None || startsCrash(line) || !line.ends_with('\n') || startsMore ||
      (!needsIr_ && trim(text_).empty()) || !mayWait())
    return Stray::Output;
  const bool follows = pending_.text.empty();
  const bool isAbrupt = endsAbruptly(lastLine());
  if (!isOpen() && !isAbrupt && !(follows && body_->isBrokenBy(line)))
    return follows ? Stray::Fragment : Stray::Output;
  if (marksExcerpt(line) && line.find('^') == none) {
    damage_ = Damage::CutShort;
    return Stray::Output;
  }
  damage_ = Damage::BrokenLine;
  return follows && !isAbrupt && lastLine() != "\n" && isWholeLlvmLine(line) ? Stray::Intrusion
                                                                             : Stray::Breakage;
}

bool DumpText::awaitsMore() const {
  return needsIr_ && damage_ == Damage::None && !body_->isComplete() && pending_.text.empty() &&
         !endsInProse(lastLine());
}

bool DumpText::interrupt() {
  const bool cuts = needsIr_ && damage_ == Damage::None && !trim(text_).empty() && isOpen();
  if (cuts) {
    damage_ = Damage::Interrupted;
    setAside();
  }
  return cuts;
}

DumpText::Ended DumpText::end(bool headerFollows) {
  // MLIR ends a dump with blank lines, whose number tells the root from a nested module.
  const bool lacksBlank =
      irLanguage(language_).passManager.endsDumpsInBlankLine && !text_.ends_with("\n\n");
  if (headerFollows && pending_.text.ends_with("\n\n") && (hasForeignLines_ || lacksBlank) &&
      body_->isComplete())
    setAside();
  const bool needsNoIr = !needsIr_ && trim(text_).empty();
  if (damage_ == Damage::None && !needsNoIr &&
      (headerFollows && pending_.text.empty() ? !body_->isComplete() : isOpen()))
    damage_ = (pending_.text.empty() ? endsInProse(lastLine()) && text_.ends_with('\n')
                                     : endsAbruptly(lastLine()))
                  ? Damage::BrokenLine
                  : Damage::CutShort;
  body_.reset();
  return {text_, damage_, std::exchange(foreign_, {}), std::exchange(pending_, {})};
}

bool DumpText::isOpen() const {
  if (std::exchange(examinedBytes_, text_.size()) != text_.size())
    isOpen_ = !body_->isComplete() || body_->lacksItsEnd(text_);
  return isOpen_;
}

std::string_view DumpText::lastLine() const {
  constexpr size_t examined = 8 << 10;
  const std::string_view end =
      std::string_view(text_).substr(text_.size() - std::min(text_.size(), examined));
  const size_t start = end.size() < 2 ? 0 : end.rfind('\n', end.size() - 2) + 1;
  return start == 0 && end.size() < text_.size() ? std::string_view() : end.substr(start);
}

void appendWithin(size_t limit, std::string &text, std::string_view more) {
  // Doubling would hold one and a half times the limit while it copies, and could reach twice it.
  const size_t size = text.size() + more.size();
  if (size > text.capacity() && size > limit / 32) {
    text.reserve(size > limit / 4 ? std::max(size, limit + limit / 32) : limit / 4);
    preferHugePages(text.data(), text.capacity());
  }
  text += more;
}

} // namespace irscope
