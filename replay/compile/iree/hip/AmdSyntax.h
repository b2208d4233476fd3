#pragma once

#include "replay/compile/iree/hip/AmdNames.h"
#include "replay/compile/syntax/ProducerSyntax.h"

namespace irscope::iree {

/// For the spellings that no form of a Definition can describe.
const syntax::Rules &amdRules();

/// The name under which MLIR is shown an operation.
std::string hiddenIfAmds(std::string_view operation);

/// Hides the name of an operation in generic form, and makes a string of an enumeration's case.
std::optional<syntax::Replacement> respellAmdName(syntax::Tokens tokens);

bool isBufferAddressSpace(syntax::Tokens tokens);

} // namespace irscope::iree
