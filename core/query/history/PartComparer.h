#pragma once

#include "core/query/history/Divergence.h"
#include "core/query/history/PartText.h"

namespace irscope {

/// A moment at which one compile has a new version of a part.
struct PartEvent {
  /// Where each compile stands then.
  Both<int> stages{};
  /// The part and its counterpart; one may be `noPart`.
  Both<PartId> parts{};
  size_t side = 0;
  const Version *version = nullptr;
  /// The other compile runs the same pass there.
  bool paired = true;

  Divergence::Kind kind() const;
};

/// Holds each version of a part against its counterpart at that moment. Not thread-safe.
class PartComparer {
public:
  /// All must outlive the comparer.
  PartComparer(const Both<Compile> &compiles, const PartPairing &pairing,
               const StageAlignment &alignment, const SymbolMap &symbols);

  /// In the order of A's stages.
  std::vector<PartEvent> events() const;

  /// Whether the two hold the same code then; nothing where the logs cannot tell.
  Result<std::optional<bool>> isSameAt(const PartEvent &event);
  /// Whether the other compile does the same next, by a pass of another name or by a later run of
  /// this one, before the two are in step again.
  Result<bool> catchesUp(const PartEvent &event);
  Result<bool> endAlike();
  /// Of the texts as the logs have them, where isSameAt() could tell.
  Result<Diff> diffAt(const PartEvent &event);

  /// Some IR was not compared, since only one log has it in generic form.
  bool formsDiffer() const { return formsDiffer_; }

private:
  const Part &partOf(size_t side, PartId id) const { return compiles_[side].history.parts()[id]; }
  int lastStage(size_t side) const { return std::ssize(compiles_[side].trace.stages()); }
  int nearestPartner(size_t side, int stage, PartId part, bool later) const;
  bool isSeenInPassing(const PartEvent &event) const;
  void addEvents(Both<PartId> parts, size_t side, std::vector<PartEvent> &events) const;
  Result<std::optional<std::string>> textAfter(size_t side, PartId part, int stage);
  Result<std::optional<Both<std::string>>> textsAt(const PartEvent &event);
  Result<std::optional<bool>> areSame(const Both<std::string> &texts, Both<PartId> parts);

  Both<Compile> compiles_;
  Both<const std::vector<int> *> partners_;
  const SymbolMap &symbols_;
  Both<PartText> texts_;
  /// Those of which both logs can speak.
  std::vector<Both<PartId>> pairs_;
  /// By part, the stages on it that have a partner.
  Both<std::vector<std::vector<int>>> pairedStages_;
  /// By part, the version at which it last caught up.
  Both<std::vector<size_t>> caughtUp_;
  /// By stage, once asked.
  Both<std::vector<std::optional<bool>>> showsResult_;
  bool formsDiffer_ = false;
};

} // namespace irscope
