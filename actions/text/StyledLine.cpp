#include "actions/text/StyledLine.h"

#include "core/support/Text.h"

#include <utility>

namespace irscope {
namespace {

/// Only lines longer than this are shortened.
constexpr size_t longLineBytes = 400;
constexpr size_t keptUnchangedBytes = 120;
constexpr size_t keptChangedBytes = 2000;

bool startsCharacter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) != 0x80;
}

size_t characterStart(std::string_view text, size_t offset) {
  while (offset > 0 && offset < text.size() && !startsCharacter(text[offset]))
    --offset;
  return offset;
}

/// The bytes of at most `columns` characters, which are deducted from it.
size_t bytesOfColumns(std::string_view text, size_t &columns) {
  size_t bytes = 0;
  for (; bytes < text.size() && (columns > 0 || !startsCharacter(text[bytes])); ++bytes)
    columns -= startsCharacter(text[bytes]) ? 1 : 0;
  return bytes;
}

std::string shorten(std::string_view text, size_t kept) {
  if (text.size() <= kept + 40)
    return std::string(text);
  const size_t headEnd = characterStart(text, kept / 2);
  const size_t tailStart = characterStart(text, text.size() - kept / 2);
  return fmt::format("{}…{} bytes…{}", text.substr(0, headEnd), tailStart - headEnd,
                     text.substr(tailStart));
}

} // namespace

StyledLine::StyledLine(const DiffLine &line, Tone tone, const DiffStyle &style)
    : tone_(tone), colour_(style.colour) {
  const std::string_view text = line.text;
  const auto add = [&](size_t begin, size_t end, bool marked) {
    const bool changed = marked || (tone != Tone::Context && line.marks.empty());
    std::string part(text.substr(begin, end - begin));
    if (style.shorten && text.size() > longLineBytes)
      part = shorten(part, changed ? keptChangedBytes : keptUnchangedBytes);
    if (marked && style.brackets)
      part = tone == Tone::Removed ? "[-" + part + "-]" : "{+" + part + "+}";
    if (!part.empty())
      spans_.push_back({printable(part), marked});
  };
  size_t next = 0;
  for (const ByteRange mark : line.marks) {
    add(next, mark.begin, false);
    add(mark.begin, mark.end, true);
    next = mark.end;
  }
  add(next, text.size(), false);
}

void StyledLine::prepend(std::string text) {
  spans_.push_front({std::move(text)});
}

void StyledLine::clip(size_t columns) {
  std::string text;
  for (const Span &span : spans_)
    text += span.text;
  size_t left = columns;
  if (bytesOfColumns(text, left) == text.size())
    return;
  left = columns - 1;
  spans_ = {{text.substr(0, bytesOfColumns(text, left)) + "…"}};
}

std::string StyledLine::paint(std::string_view text, bool marked) const {
  if (!colour_ || tone_ == Tone::Context)
    return std::string(text);
  return fmt::format("\x1b[{}{}m{}\x1b[m", marked ? "7;" : "", tone_ == Tone::Removed ? 31 : 32,
                     text);
}

std::string StyledLine::take(size_t columns) {
  std::string out;
  while (!spans_.empty() && columns > 0) {
    const std::string_view rest = std::string_view(spans_.front().text).substr(taken_);
    const size_t bytes = bytesOfColumns(rest, columns);
    out += paint(rest.substr(0, bytes), spans_.front().marked);
    taken_ = bytes == rest.size() ? 0 : taken_ + bytes;
    if (taken_ == 0)
      spans_.pop_front();
  }
  return out.append(columns, ' ');
}

std::string StyledLine::takeAll() {
  std::string out;
  for (; !spans_.empty(); spans_.pop_front())
    out += paint(std::string_view(spans_.front().text).substr(std::exchange(taken_, 0)),
                 spans_.front().marked);
  return out;
}

} // namespace irscope
