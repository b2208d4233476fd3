#pragma once

#include "core/ir/IrLanguage.h"
#include "core/query/diff/Diff.h"

#include <functional>
#include <optional>

namespace irscope {

using TextComparer = std::function<Result<Diff>(std::string_view before, std::string_view after)>;

/// The diff that `compare` gives, at the cost of only the functions that differ: the body of one
/// that both texts spell alike is never lexed. None where there is no such function, or where the
/// texts have to be compared whole.
///
/// A single line stands in for each such body, and names the aliases and metadata that the body
/// does. So `compare` itself finds out whether they still mean the same.
std::optional<Diff> diffAroundSharedUnits(std::string_view before, std::string_view after,
                                          const IrLanguage &language, const TextComparer &compare);

} // namespace irscope
