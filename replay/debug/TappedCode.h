#pragma once

#include "replay/bundle/Taps.h"
#include "replay/debug/StageCode.h"

namespace irscope {

using Taps = std::vector<const Tap *>;

/// Relates the values of a stage's text to the taps of its bundle. A constant, a view or a
/// broadcast leaves no instruction, so its operands are found where its users take them.
class TappedCode {
public:
  /// `code` must outlive it, and `taps` be sorted.
  TappedCode(const StageCode &code, std::vector<Tap> taps);

  const StageCode &text() const { return code_; }
  /// Null for none.
  const Tap *find(uint32_t number) const;
  /// All that are on the line.
  const Taps &tapsOn(uint32_t line) const;
  /// The line itself if it has taps, or else the nearest users that do.
  std::set<uint32_t> consumersOf(uint32_t line) const;
  /// The line itself if it has taps or is a constant, or else the nearest such that it is made of.
  std::set<uint32_t> producersOf(uint32_t line) const;

  /// What enters the consumers of a line from other lines.
  Taps inputsOf(uint32_t line) const;
  /// Whether the input is, or is made of, what `definition` defines.
  bool carries(const Tap &input, uint32_t definition) const;
  /// Whether the line spells out the input's constant.
  bool spells(uint32_t line, const Tap &input) const;
  /// The final results of a line that have the type of `like`.
  Taps resultsOn(uint32_t line, const Tap &like) const;
  /// The arguments of its function that do.
  Taps argumentsLike(const Tap &like) const;
  /// The first line of its function that has a tap.
  uint32_t firstLineOf(const Tap &tap) const { return firstLines_.at(tap.function); }

private:
  const StageCode &code_;
  std::vector<Tap> taps_;
  std::map<uint32_t, Taps> lines_;
  std::map<uint32_t, uint32_t> firstLines_;
};

/// The bits of a number of the text, `true` or `false`, in the type of a tap.
std::optional<uint64_t> parseFor(const Tap &tap, std::string_view text);
std::string spellFor(const Tap &tap, uint64_t bits);

} // namespace irscope
