#pragma once

#include "tests/replay/run/support/KernelCases.h"

namespace irscope::test {

/// A case for each correct kernel of Hopper.cu, whose PTX for sm_90a is given.
std::vector<KernelCase> hopperCases(const std::string &ptx);
/// The job of its kernel `pipeline`, for that or for one of its faulty twins.
Job pipelineJob(const std::string &ptx, const std::string &kernel);
/// The same for Blackwell.cu and sm_100a.
std::vector<KernelCase> blackwellCases(const std::string &ptx);

} // namespace irscope::test
