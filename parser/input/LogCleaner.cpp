#include "parser/input/LogCleaner.h"

#include "core/Text.h"

#include <cstring>
#include <utility>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr size_t byteOrderMarkBytes = 4;
constexpr size_t maxHeldBytes = 16 << 20;
/// A longer line is cleaned in parts.
constexpr size_t maxLineBytes = 64 << 20;
constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

/// The length of the terminal's escape sequence that `text` starts with; 0 if it is unfinished.
size_t escapeLength(std::string_view text) {
  if (text.starts_with("\x1b(B"))
    return 3;
  if (text.starts_with("\x1b]8;")) { // A link.
    const size_t end = text.find_first_of("\a\x1b\n", 1);
    return end == none || text[end] == '\n'
               ? 0
               : std::min(end + (text[end] == '\a' ? 1 : 2), text.size());
  }
  const size_t last = text.starts_with("\x1b[") ? text.find_first_not_of("0123456789;:?", 2) : none;
  return last != none && text[last] >= '@' && text[last] <= '~' ? last + 1 : 0;
}

/// `text` without escape sequences, and without carriage returns at line ends.
std::string withoutControls(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    if (const size_t length = text[i] == '\x1b' ? escapeLength(text.substr(i)) : 0; length > 0) {
      i += length - 1;
      continue;
    }
    while (text[i] == '\n' && plain.ends_with('\r'))
      plain.pop_back();
    plain += text[i];
  }
  return plain;
}

/// Whether the bytes are ASCII with no trace of any decoration. The loop is written to vectorize.
bool isPlain(std::string_view bytes) {
  const auto isOdd = [](uint8_t c) -> uint8_t {
    return c >= 0x80 || c == '\r' || c == 0x1b || c == '`';
  };
  uint8_t odd = bytes.empty() ? 0 : isOdd(bytes.front());
  for (size_t i = 1; i < bytes.size(); ++i)
    odd |= isOdd(bytes[i]) | (uint8_t{bytes[i] == 'A'} & uint8_t{bytes[i - 1] == '\n'});
  return odd == 0;
}

bool isFence(std::string_view line) {
  line = trim(line);
  return line.starts_with("```") && line.find_first_of("` ", line.find_first_not_of('`')) == none;
}

} // namespace

Result<void> LogCleaner::feed(std::string_view bytes) {
  if (decoder_)
    return decode(bytes);
  start_ += bytes;
  return start_.size() < byteOrderMarkBytes ? Result<void>() : decode(std::exchange(start_, {}));
}

Result<void> LogCleaner::finish() {
  TRY(decode(std::exchange(start_, {})));
  TRY(takeLines(std::exchange(partialLine_, {})));
  if (!prefix_)
    choosePrefix(true);
  return release(std::exchange(held_, {}));
}

Result<void> LogCleaner::decode(std::string_view bytes) {
  const QByteArrayView view(bytes.data(), bytes.size());
  if (!decoder_) {
    const auto encoding = QStringConverter::encodingForData(view).value_or(QStringConverter::Utf8);
    decoder_.emplace(encoding);
    isUtf8_ = encoding == QStringConverter::Utf8;
  }
  const bool plain = isUtf8_ && isPlain(bytes) && !(partialLine_.empty() && bytes.starts_with('A'));
  const bool staysAsItIs = plain && !isSuspect_ && prefix_ && !*prefix_ && !inPowerShellNote_;
  const QByteArray utf8 = staysAsItIs ? QByteArray() : encoder_(QString((*decoder_)(view)));
  const std::string_view text = staysAsItIs ? bytes : std::string_view(utf8.data(), utf8.size());

  const size_t wholeLines = text.rfind('\n') + 1;
  if (wholeLines > 0 || partialLine_.size() > maxLineBytes) {
    if (staysAsItIs) {
      TRY(sink_(partialLine_));
      TRY(sink_(text.substr(0, wholeLines)));
    } else {
      TRY(takeLines(partialLine_ += text.substr(0, wholeLines)));
    }
    partialLine_.clear();
    isSuspect_ = false;
  }
  partialLine_ += text.substr(wholeLines);
  isSuspect_ |= !plain;
  return {};
}

Result<void> LogCleaner::takeLines(std::string_view lines) {
  std::string plain;
  if (lines.find('\r') != none || lines.find('\x1b') != none)
    lines = plain = withoutControls(lines);
  if (prefix_)
    return release(lines);
  held_ += lines;
  choosePrefix(false);
  return prefix_ ? release(std::exchange(held_, {})) : Result<void>();
}

void LogCleaner::choosePrefix(bool atEnd) {
  const bool mayWait = !atEnd && held_.size() < maxHeldBytes;
  const size_t header = held_.find("IR Dump ", searched_);
  searched_ = std::min(header, held_.size());
  if (header == none && (mayWait || atEnd)) {
    if (atEnd)
      prefix_.emplace();
    return;
  }
  // With no header in all that text, its last line decides.
  std::string_view rest = held_;
  rest.remove_prefix(rest.rfind('\n', std::min(header, rest.size() - 2)) + 1);
  const std::string_view line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(line.size());
  rest.remove_prefix(std::min(rest.find_first_not_of('\n'), rest.size()));
  if (!rest.empty() || !mayWait)
    prefix_.emplace(line, rest.substr(0, rest.find('\n')));
}

Result<void> LogCleaner::release(std::string_view lines) {
  if (!*prefix_ && !inPowerShellNote_ && lines.find('`') == none && lines.find('\xef') == none &&
      !lines.starts_with("At ") && memmem(lines.data(), lines.size(), "\nAt ", 4) == nullptr)
    return sink_(lines);
  std::string clean;
  clean.reserve(lines.size());
  while (!lines.empty()) {
    std::string_view line = lines.substr(0, std::min(lines.find('\n'), lines.size() - 1) + 1);
    lines.remove_prefix(line.size());
    // Files that were joined keep their marks.
    takePrefix(line, byteOrderMark);
    line.remove_prefix(prefix_->lengthIn(line));
    clean += isDecoration(line) ? "" : line;
  }
  return sink_(clean);
}

bool LogCleaner::isDecoration(std::string_view line) {
  // Windows PowerShell puts its note after the first line that a program writes to standard error.
  inPowerShellNote_ = (line.starts_with("At ") && line.find(" char:") != none) ||
                      (inPowerShellNote_ && (trim(line).starts_with("+ ") || line == " \n"));
  return inPowerShellNote_ || isFence(line);
}

} // namespace irscope
