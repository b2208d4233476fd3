#include "core/query/history/StageAlignment.h"

#include "core/query/diff/Align.h"
#include "core/support/Hash.h"

#include <algorithm>
#include <map>

namespace irscope {
namespace {

/// The stages on each symbol. Those on a whole program are under `noSymbol`.
using Tracks = std::map<SymbolId, std::vector<int>, std::greater<>>;

Tracks tracksOf(const Compile &compile) {
  Tracks tracks;
  for (const Stage &stage : compile.trace.stages()) {
    const std::span<const SymbolId> subjects = compile.history.subjectsOf(stage.index);
    const bool onAll = subjects.empty() || compile.history.symbols()[subjects.front()].isRoot;
    tracks[onAll ? noSymbol : subjects.front()].push_back(stage.index);
  }
  return tracks;
}

bool hasArguments(const Trace &trace) {
  return std::ranges::any_of(trace.stages(),
                             [](const Stage &stage) { return !stage.argument.empty(); });
}

/// For each stage, how many stages with a partner precede it.
std::vector<int> anchorsBefore(const std::vector<int> &partners) {
  std::vector<int> counts(partners.size());
  for (size_t i = 1; i < partners.size(); ++i)
    counts[i] = counts[i - 1] + (partners[i - 1] != 0 ? 1 : 0);
  return counts;
}

std::vector<AlignItem> itemsOf(const Trace &trace, std::span<const int> track, bool byArgument,
                               const std::vector<int> &anchors) {
  std::vector<AlignItem> items;
  for (const int index : track) {
    const Stage &stage = trace.stages()[index - 1];
    // Classes are renamed more often than arguments.
    const uint64_t pass =
        hashText(byArgument && !stage.argument.empty() ? stage.argument : stage.pass);
    items.push_back({mixHash(pass, stage.compilation),
                     {static_cast<uint64_t>(anchors[index]), static_cast<uint64_t>(stage.verdict),
                      items.empty() ? 0 : items.back().key}});
  }
  return items;
}

} // namespace

StageAlignment alignStages(const Compile &a, const Compile &b, const SymbolPairing &pairing) {
  StageAlignment alignment{std::vector<int>(a.trace.stages().size() + 1),
                           std::vector<int>(b.trace.stages().size() + 1)};
  const bool byArgument = hasArguments(a.trace) && hasArguments(b.trace);
  std::vector<int> anchorsOfA = alignment.partnersOfA;
  std::vector<int> anchorsOfB = alignment.partnersOfB;
  Tracks tracksOfB = tracksOf(b);
  for (const auto &[tracked, inA] : tracksOf(a)) {
    if (tracked != noSymbol && pairing[0][tracked] == noSymbol)
      continue;
    const std::vector<int> &inB = tracksOfB[tracked == noSymbol ? noSymbol : pairing[0][tracked]];
    for (const Match match : align(itemsOf(a.trace, inA, byArgument, anchorsOfA),
                                   itemsOf(b.trace, inB, byArgument, anchorsOfB), {4, {3, 2, 1}})
                                 .matches) {
      alignment.partnersOfA[inA[match.before]] = inB[match.after];
      alignment.partnersOfB[inB[match.after]] = inA[match.before];
    }
    // The passes on the whole program come first, and say where the others belong.
    if (tracked == noSymbol) {
      anchorsOfA = anchorsBefore(alignment.partnersOfA);
      anchorsOfB = anchorsBefore(alignment.partnersOfB);
    }
  }
  return alignment;
}

} // namespace irscope
