#pragma once

#include "core/support/Result.h"

#include <string>
#include <string_view>

// What code needs of its target and of PTX. A version is a number: 84 for `.version 8.4`.
namespace irscope {

/// The oldest architecture that every supported CUDA Toolkit assembles.
inline constexpr std::string_view baseArchitecture = "sm_75";
/// Every CUDA 12 driver loads it.
inline constexpr int basePtxVersion = 80;
/// The last whose features are known here.
inline constexpr int newestPtxVersion = 90;

/// The number in an architecture's name: 90 for `sm_90a`.
int architectureNumber(std::string_view architecture);

/// The first version that has the architecture; 0 for one that is newer than all that are known.
int firstPtxVersionOf(std::string_view architecture);

/// The lowest target for `code`, which holds PTX instructions and the names of NVVM intrinsics. A
/// `requested` one stands, but gains the `a` of `sm_90a` where the code needs that. Fails with
/// Unsupported where it lacks an instruction.
Result<std::string> chooseArchitecture(std::string_view code, std::string_view requested);

/// The same module under the lowest `.version` that has its target and its instructions, so that
/// the oldest driver loads it. It stays as it is for a target that is not known.
std::string withLowestVersion(std::string ptx);

} // namespace irscope
