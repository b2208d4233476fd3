#pragma once

#include "core/support/Caveat.h"
#include "core/support/Result.h"
#include "core/trace/Trace.h"

#include <string>
#include <vector>

namespace irscope {

/// A stage's input, or its result.
enum class Side { Before, After };

/// How much of the program a text shows.
enum class Extent {
  Unit,  ///< What the stage dumped.
  Whole, ///< The whole module, with every nested dump so far spliced in.
};

/// Whether the stage takes the result of the one before it from MLIR to LLVM IR, or from that to
/// PTX.
Result<bool> translates(const Trace &trace, int stage);

/// The input of a translation is not in the stage's own language.
Result<Language> languageOfSide(const Trace &trace, int stage, Side side);

/// The IR on one side of a stage, with the alias definitions that it needs. Fails with Unsupported,
/// giving the reason, where the log does not show it.
Result<std::string> stageText(const Trace &trace, int stage, Side side, Extent extent);

/// The same, in the form that is best compared with the other side.
Result<std::string> comparableText(const Trace &trace, int stage, Side side, Extent extent);

/// The same for the unit, but byte for byte as the compiler printed it where a dump of its own
/// shows that side, even a damaged one.
Result<std::string> dumpedText(const Trace &trace, int stage, Side side);

/// After `stage`, the function or other unit that has the symbol of `named`; empty if there is
/// none.
Result<std::string> symbolText(const Trace &trace, int stage, const Stage &named);

/// A whole module that is ready to compile.
struct ReplayModule {
  std::string text;
  /// Symbols that no dump had shown by this stage, and that come from a later one instead. Such a
  /// replay is approximate.
  std::vector<std::string> borrowedSymbols;
  /// Other ways in which the text falls short of the program.
  Caveats caveats;
};

/// The whole module on one side of a stage. Until a log dumps the module itself, its function dumps
/// lack globals and some callees; those are borrowed from the first later dump that has them,
/// and so is `entry` where one is named. Fails with Unsupported on Machine IR, and where the dumps
/// of LLVM's loops or callees leave part of the program out of date.
Result<ReplayModule> replayModule(const Trace &trace, int stage, Side side,
                                  const std::string &entry = {});

/// The input of a stage as a module for the compiler's own tools. Where operations nest, it holds
/// only the stage's unit, what encloses that, and what these refer to.
Result<ReplayModule> passInput(const Trace &trace, int stage);

/// Whether the stage is a file of IR or the compiler's input, and no run of a pass.
inline bool isInput(const Stage &stage) {
  return stage.index == 0 || stage.pass == inputPass;
}

/// The first stage, from `from` on, after which the whole module defines `symbol`; 0 if there is
/// none. An export counts from where its producer says that it can run.
Result<int> firstStageDefining(const Trace &trace, const std::string &symbol, int from = 0);

/// A pass may build a module beside the program and compile that, as to evaluate constants. This is
/// the first stage of the nested compile that `stage` is part of; 0 for none. replayModule() gives
/// such a stage's own module, unless the entry is the program's.
Result<int> startOfNestedCompile(const Trace &trace, int stage);

} // namespace irscope
