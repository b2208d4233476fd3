#pragma once

#include "parser/source/TextFilter.h"

namespace irscope {

/// Where the sample's dumps stand in string literals, a filter that gives their text; else null.
/// That covers a notebook, JSON lines, one JSON string and Python's `repr`. In JSON, it takes every
/// string under the same key as the first header. The document may be cut short.
std::unique_ptr<TextFilter> readStringLiterals(std::string_view sample);

} // namespace irscope
