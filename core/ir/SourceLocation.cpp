#include "core/ir/SourceLocation.h"

#include "core/support/Shortened.h"
#include "core/support/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace irscope {
namespace {

bool isInLibrary(const SourceFrame &frame) {
  static constexpr std::array folders{"/site-packages/", "/dist-packages/",   "/usr/include/",
                                      "/include/c++/",   "/lib/clang/",       "/rustc/",
                                      "/cuda/include/",  "/.cargo/registry/", "triton/language/"};
  return std::ranges::any_of(
      folders, [&](const char *folder) { return frame.file.find(folder) != std::string::npos; });
}

std::string oneLine(std::string_view whole, size_t maxBytes) {
  std::string text = shortened(whole, maxBytes);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

} // namespace

std::string SourceFrame::fileAndLine() const {
  return fmt::format("{}:{}", file, line);
}

std::string SourceFrame::brief() const {
  const std::string_view name = std::string_view(file).substr(file.find_last_of("/\\") + 1);
  return column > 0 ? fmt::format("{}:{}:{}", name, line, column)
                    : fmt::format("{}:{}", name, line);
}

const SourceFrame &SourceLocation::place() const {
  const auto own = std::ranges::find_if_not(frames, isInLibrary);
  return own == frames.end() ? frames.front() : *own;
}

std::string SourceLocation::label() const {
  return oneLine(frames.empty() ? name : place().brief(), 100);
}

std::string SourceLocation::fullLabel() const {
  std::string text = name.empty() ? "" : '"' + name + '"';
  for (const SourceFrame &frame : frames)
    text += (&frame != frames.data() ? " at " : text.empty() ? "" : " ") + frame.brief();
  return oneLine(text, 1000);
}

const SourceLocation *TextLocations::anyOfLine(int line) const {
  const bool has = line >= 1 && line <= std::ssize(locationOfLine) && locationOfLine[line - 1] >= 0;
  return has ? &locations[locationOfLine[line - 1]] : nullptr;
}

const SourceLocation *TextLocations::ofLine(int line) const {
  const SourceLocation *location = anyOfLine(line);
  return location && !location->frames.empty() ? location : nullptr;
}

int TextLocations::add(SourceLocation location) {
  if (location.frames.empty() && location.name.empty())
    return -1;
  locations.push_back(std::move(location));
  return static_cast<int>(locations.size()) - 1;
}

void TextLocations::assign(int line, int location) {
  if (line > std::ssize(locationOfLine))
    locationOfLine.resize(line, -1);
  locationOfLine[line - 1] = location;
}

std::string withoutSpellings(std::string_view text, const TextLocations &locations) {
  std::string code;
  code.reserve(text.size());
  auto spelling = locations.spellings.begin();
  for (int number = 1; spelling != locations.spellings.end(); ++number) {
    const std::string_view line = firstLineOf(text);
    size_t copied = 0;
    for (; spelling != locations.spellings.end() && spelling->line == number; ++spelling) {
      code += line.substr(copied, spelling->begin - copied);
      copied = spelling->end;
    }
    code += line.substr(copied);
    text.remove_prefix(line.size());
  }
  return code += text;
}

} // namespace irscope
