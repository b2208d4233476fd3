#pragma once

#include <string_view>

namespace irscope {

/// Whether two texts of LLVM IR differ in more than names, numbers and locations, so that their
/// LlvmForm::code must. It lexes only from the first line that differs to the first such token.
bool differPlainly(std::string_view before, std::string_view after);

} // namespace irscope
