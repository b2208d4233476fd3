#pragma once

#include "core/trace/PieceStore.h"
#include "parser/split/LoggedDump.h"

#include <span>

namespace irscope {

/// Whether LLVM, in printing `source` again, brought in a word that the log never uses. An older
/// release made the log then: it writes `i8*` for `ptr`, or `nocapture` for `captures(none)`.
Result<bool> isSpelledOtherwise(std::string_view source, std::string_view reprinted,
                                std::span<const LoggedDump> dumps, const PieceStore &pieces);

} // namespace irscope
