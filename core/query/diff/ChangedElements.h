#pragma once

#include "core/query/diff/Diff.h"

namespace irscope {

/// Past this many, the remaining changes in a list are one range.
inline constexpr size_t maxMarkedElements = 1000;

/// The elements of one list of constants that another lacks, as ranges of `own`. Where the two
/// differ in length, it is all from the first difference to the last. Takes linear time.
std::vector<ByteRange> changedElements(std::string_view own, std::string_view other);

} // namespace irscope
