#pragma once

#include "core/query/module/StageText.h"
#include "core/trace/ProgramState.h"

namespace irscope {

/// The program at a snapshot. Costs a row for each dump since the root's last.
Result<ProgramState> programAt(const Trace &trace, const Snapshot &snapshot);

/// The snapshot's unit with the aliases that it needs, or the whole program.
Result<std::string> mlirText(const Trace &trace, const Snapshot &snapshot, Extent extent);

/// A unit under the definitions of the aliases that it needs.
Result<std::string> renderWithAliases(const PieceStore &pieces, const Unit &unit,
                                      const PrologueEpilogue &margins);

/// `units` as the body of a module, under the aliases and resources in `margins`.
Result<std::string> renderInModule(const PieceStore &pieces, const std::vector<UnitPtr> &units,
                                   const PrologueEpilogue &margins);

/// The symbols that `text` defines or refers to. Of `@module::@kernel`, only the first counts.
std::set<std::string> symbolsNamedIn(std::string_view text);

/// The whole program as one module.
Result<std::string> renderProgram(const PieceStore &pieces, const ProgramState &state);

} // namespace irscope
