#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// What weakens an answer. The kind decides what follows from it; the message is only for people.
enum class CaveatKind : uint8_t {
  // These make a replay approximate.
  BorrowedCode,    ///< No dump has shown part of the program yet, so it comes from a later one.
  SplicedLoop,     ///< The code around a loop is taken from before the loop passes.
  LostAttributes,  ///< Function dumps lack metadata and the attributes of calls.
  MadeUpConstants, ///< The log elides the data of constants.
  Dropped,         ///< The replay ignores something that the stage states, such as a fence.
  Redone,          ///< The replay works out again what an earlier pass decides, such as a barrier.
  ObservedCall,    ///< A function is only declared, so its calls are recorded and do nothing.
  StandIn,         ///< Something else takes the place of the real thing: a clock, a library.
  Bounded,         ///< A GPU may give other last bits than the emulator, as for `.approx`.

  // These come from a bisection.
  UnseenInput,    ///< The log does not show what a pass started from.
  CannotRun,      ///< Stages cannot be compiled or run.
  EntryNotRun,    ///< No stage of an entry runs to its end, or its results vary.
  NothingWritten, ///< An entry leaves nothing that would show a fault.
  SharedLowering, ///< The replay lowers the earlier side with the pass in question.
  WrongAlready,   ///< The results are wrong before the pass in question.
  Undefined,      ///< The program has undefined behaviour, or leaves outputs undefined.
  WeakInputs,     ///< The inputs were made up, or may hide a fault.
  Rounding,       ///< Differences were let pass.
  Mapping,        ///< The results depend on how parallel loops are run.
  Note,           ///< Worth knowing, and decides nothing.
};

/// As JSON and bundles spell the kinds, in their order.
inline constexpr std::array<std::string_view, 20> caveatKindNames{
    "borrowed-code", "spliced-loop",  "lost-attributes", "made-up-constants", "dropped",
    "redone",        "observed-call", "stand-in",        "bounded",           "unseen-input",
    "cannot-run",    "entry-not-run", "nothing-written", "shared-lowering",   "wrong-already",
    "undefined",     "weak-inputs",   "rounding",        "mapping",           "note"};

constexpr std::string_view nameOf(CaveatKind kind) {
  return caveatKindNames[static_cast<size_t>(kind)];
}

struct Caveat {
  CaveatKind kind = CaveatKind::Note;
  std::string message;
  /// For Dropped and Redone, the passes whose work the replay cannot show: each subject is either
  /// the command-line name of such a pass, or a word of IR on the lines that such a pass changes.
  /// For SplicedLoop and BorrowedCode, the symbols concerned. For Bounded, the instructions.
  std::vector<std::string> subjects;

  bool operator==(const Caveat &) const = default;
};

using Caveats = std::vector<Caveat>;

/// Adds the caveat unless it is there already.
inline void addCaveat(Caveats &caveats, Caveat caveat) {
  if (std::ranges::find(caveats, caveat) == caveats.end())
    caveats.push_back(std::move(caveat));
}

inline void addCaveats(Caveats &caveats, const Caveats &more) {
  for (const Caveat &caveat : more)
    addCaveat(caveats, caveat);
}

inline bool hasCaveat(const Caveats &caveats, CaveatKind kind) {
  return std::ranges::find(caveats, kind, &Caveat::kind) != caveats.end();
}

inline std::vector<std::string> messagesOf(const Caveats &caveats) {
  std::vector<std::string> messages(caveats.size());
  std::ranges::transform(caveats, messages.begin(), &Caveat::message);
  return messages;
}

} // namespace irscope
