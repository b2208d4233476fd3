#pragma once

#include <optional>
#include <string_view>

namespace irscope {

inline constexpr std::string_view mixedText =
    "threads or processes have mixed their output within lines, and such text cannot be recovered; "
    "run one at a time (--mlir-disable-threading, make -j1, rustc -C codegen-units=1)";

/// The first line, from 0, of text in which the `[tag]` that debug output puts before each line
/// also stands in the middle of many.
std::optional<size_t> findMixedLine(std::string_view text);

} // namespace irscope
