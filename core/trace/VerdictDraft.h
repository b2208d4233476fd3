#pragma once

#include "core/trace/Contents.h"

namespace irscope {

/// What a comparison shows of a pass's run, or of its run on one part of the program.
struct VerdictDraft {
  Verdict verdict = Verdict::NoOp;
  std::string reason;
  bool cosmetic = false;

  static VerdictDraft changed(std::string reason = {}) {
    return {Verdict::Changed, std::move(reason)};
  }
  static VerdictDraft unknown(std::string reason) { return {Verdict::Unknown, std::move(reason)}; }

  /// Takes in the finding for another part: a change outweighs a doubt, and that a no-op.
  void merge(const VerdictDraft &other) {
    if (other.weight() > weight())
      *this = other;
  }

  void applyTo(StageDraft &stage, NamePool &names) const {
    stage.verdict = verdict;
    stage.reason = names.of(reason);
    stage.cosmetic = cosmetic;
  }

private:
  int weight() const {
    if (verdict == Verdict::Changed)
      return cosmetic ? 3 : 4;
    return verdict == Verdict::Unknown ? 2 : reason.empty() ? 0 : 1;
  }
};

} // namespace irscope
