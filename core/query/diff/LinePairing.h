#pragma once

#include "core/ir/CanonicalText.h"
#include "core/query/diff/Align.h"
#include "core/query/diff/Diff.h"

namespace irscope {

/// Decides which code lines of two texts correspond, and through them which values and blocks.
///
/// Lines are first aligned by shape, which no renumbering disturbs. That says which definition is
/// which, and so whether an aligned line still uses the same values.
class LinePairing {
public:
  /// The sides must outlive the pairing.
  LinePairing(const CanonicalText &before, const CanonicalText &after);

  /// Indexes of code lines, rising on both sides. A pair may be unchanged or modified.
  const std::vector<Match> &pairs() const { return pairs_; }
  bool isCoarse() const { return coarse_; }

  /// Whether two atoms say the same thing.
  bool same(const Atom &before, const Atom &after) const;
  /// The atoms of a pair of lines that stand for each other, whether or not they are the same.
  std::vector<Match> alignAtoms(const CodeLine &before, const CodeLine &after) const;

private:
  void pairUp(const Alignment &alignment);
  void linkMovedLines(std::vector<bool> &takenBefore, std::vector<bool> &takenAfter);
  void pairSimilarLines(std::span<const size_t> before, std::span<const size_t> after);
  void linkDefinitions(const CodeLine &before, const CodeLine &after);
  /// The defining token on the before side of what an atom of the after side names.
  uint32_t counterpart(const Atom &after) const;
  uint64_t operandsOf(const CodeLine &line, bool isAfter) const;

  const std::vector<CodeLine> &before_;
  const std::vector<CodeLine> &after_;
  std::vector<Match> pairs_;
  std::vector<uint32_t> counterparts_;
  bool coarse_ = false;
};

} // namespace irscope
