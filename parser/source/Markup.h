#pragma once

#include "parser/source/TextFilter.h"

namespace irscope {

/// Where the sample is HTML or XML, a filter that drops HTML's tags and resolves entities; else
/// null.
std::unique_ptr<TextFilter> readMarkup(std::string_view sample);

} // namespace irscope
