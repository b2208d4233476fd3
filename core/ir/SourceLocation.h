#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace irscope {

struct SourceFrame {
  /// As the log spells it, so it is only text to show.
  std::string file;
  /// From 1. The column is 0 where the log gives none.
  int line = 0;
  int column = 0;

  /// `/home/me/kernel.py:12`
  std::string fileAndLine() const;
  /// `kernel.py:12:8`
  std::string brief() const;
  bool operator==(const SourceFrame &) const = default;
};

/// Where an operation came from.
struct SourceLocation {
  static constexpr size_t maxFrames = 64;

  /// The innermost first, and then the calls that were inlined to bring it here.
  std::vector<SourceFrame> frames;
  /// What a front end called it: a variable, or a layer of a model. May be empty.
  std::string name;

  /// The innermost frame outside installed libraries, or else the innermost. There must be one.
  const SourceFrame &place() const;
  /// The place in brief, or else the name. Both of these are one line of bounded length.
  std::string label() const;
  /// `"sum" standard.py:3:7 at kernel.py:12:8`
  std::string fullLabel() const;
  bool operator==(const SourceLocation &) const = default;
};

/// The source locations of one text. Lines count from 1.
struct TextLocations {
  /// The bytes of a line that spell a location, with the space or comma before them.
  struct Spelling {
    int line = 0;
    size_t begin = 0;
    size_t end = 0;
  };

  std::vector<SourceLocation> locations;
  /// For each line, its operation's place in `locations`, or -1. It may end early.
  std::vector<int> locationOfLine;
  /// In the order of the text.
  std::vector<Spelling> spellings;
  /// The lines that only define locations or other debug information, in order.
  std::vector<int> tableLines;
  /// The text does not define its locations, and they were carried over from other dumps.
  bool isInferred = false;

  /// Null unless the location has a frame.
  const SourceLocation *ofLine(int line) const;
  /// Also gives a location that is only a name.
  const SourceLocation *anyOfLine(int line) const;
  /// Gives its place in `locations`, or -1 for one that says nothing.
  int add(SourceLocation location);
  void assign(int line, int location);
};

/// `text`, whose locations these are, without their spellings. Every line stays.
std::string withoutSpellings(std::string_view text, const TextLocations &locations);

} // namespace irscope
