#pragma once

#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/host/RunJob.h"
#include "tests/replay/run/support/HostPtx.h"
#include "tests/replay/run/support/KernelCases.h"

#include <gmock/gmock.h>

#include <stdexcept>

namespace irscope::test {

using testing::ElementsAre;
using testing::HasSubstr;

/// The outcome of a job that must run to its end on the emulator.
inline Outcome runWell(Job job, Device &device) {
  Outcome outcome = runJob(std::move(job), device);
  if (outcome.error)
    throw std::runtime_error(outcome.error->message);
  return outcome;
}

inline Outcome runWell(Job job) {
  return runWell(std::move(job), *makeCpuDevice());
}

/// The message of a job that must fail in this way.
inline std::string failureOf(Job job, ErrorKind kind = ErrorKind::Fault) {
  const Error error = runJob(std::move(job), *makeCpuDevice()).error.value();
  EXPECT_EQ(error.kind, kind) << error.message;
  return error.message;
}

} // namespace irscope::test
