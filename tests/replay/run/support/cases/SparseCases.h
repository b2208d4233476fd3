#pragma once

#include "tests/replay/run/support/KernelCases.h"

namespace irscope::test {

/// The metadata is in the lanes that the selector `givenFor` names. `before` precedes the product.
Job sparseWarpgroupJob(unsigned selector, unsigned givenFor, const std::string &before = "");

/// 128 rows and 8 columns of f32. The low bits are the selector and the mark of sparsity.
inline constexpr uint32_t sparseDescriptor = 0x08020015;
/// The metadata is in the column of selector 1.
Job sparseTensorJob(uint32_t descriptor);

} // namespace irscope::test
