#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// A function or global with no `#3` or `!3`, so that it can stand in any module. A function keeps
/// the attributes in its `; Function Attrs:` comment, and gains `stringAttributes`.
std::string withoutNumbers(std::string_view text, std::string_view stringAttributes);

/// The `"key"="value"` attributes of a function, from the tail of the module that it was dumped in.
std::string stringAttributesOf(std::string_view function, std::string_view moduleTail);

/// The first word of each of a function's parameters.
std::vector<std::string> parameterTypesOf(std::string_view function);

} // namespace irscope
