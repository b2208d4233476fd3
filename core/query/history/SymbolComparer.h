#pragma once

#include "core/query/history/Divergence.h"
#include "core/query/history/TrackedText.h"

namespace irscope {

/// A moment at which one compile has a new version of a symbol.
struct SymbolEvent {
  /// Where each compile stands then.
  Both<int> stages{};
  /// The symbol and its counterpart; one may be `noSymbol`.
  Both<SymbolId> symbols{};
  size_t side = 0;
  const Version *version = nullptr;
  /// The other compile runs the same pass there.
  bool paired = true;

  Divergence::Kind kind() const;
};

/// Holds each version of a symbol against its counterpart at that moment. Not thread-safe.
class SymbolComparer {
public:
  /// All must outlive the comparer.
  SymbolComparer(const Both<Compile> &compiles, const SymbolPairing &pairing,
                 const StageAlignment &alignment, const SymbolMap &symbols);

  /// In the order of A's stages.
  std::vector<SymbolEvent> events() const;

  /// Whether the two hold the same code then; nothing where the logs cannot tell.
  Result<std::optional<bool>> isSameAt(const SymbolEvent &event);
  /// Whether the other compile does the same next, by a pass of another name or by a later run of
  /// this one, before the two are in step again.
  Result<bool> catchesUp(const SymbolEvent &event);
  Result<bool> endAlike();
  /// Of the texts as the logs have them, where isSameAt() could tell.
  Result<Diff> diffAt(const SymbolEvent &event);

  /// Some IR was not compared, since only one log has it in generic form.
  bool formsDiffer() const { return formsDiffer_; }

private:
  const TrackedSymbol &symbolOf(size_t side, SymbolId id) const {
    return compiles_[side].history.symbols()[id];
  }
  int lastStage(size_t side) const { return std::ssize(compiles_[side].trace.stages()); }
  int nearestPartner(size_t side, int stage, SymbolId tracked, bool later) const;
  bool isSeenInPassing(const SymbolEvent &event) const;
  void addEvents(Both<SymbolId> symbols, size_t side, std::vector<SymbolEvent> &events) const;
  Result<std::optional<std::string>> textAfter(size_t side, SymbolId tracked, int stage);
  Result<std::optional<Both<std::string>>> textsAt(const SymbolEvent &event);
  Result<std::optional<bool>> areSame(const Both<std::string> &texts, Both<SymbolId> symbols);

  Both<Compile> compiles_;
  Both<const std::vector<int> *> partners_;
  const SymbolMap &symbols_;
  Both<TrackedText> texts_;
  /// Those of which both logs can speak.
  std::vector<Both<SymbolId>> pairs_;
  /// By symbol, the stages on it that have a partner.
  Both<std::vector<std::vector<int>>> pairedStages_;
  /// By symbol, the version at which it last caught up.
  Both<std::vector<size_t>> caughtUp_;
  /// By stage, once asked.
  Both<std::vector<std::optional<bool>>> showsResult_;
  bool formsDiffer_ = false;
};

} // namespace irscope
