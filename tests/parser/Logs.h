#pragma once

#include "core/store/Trace.h"

#include <string>
#include <vector>

namespace irscope::test {

/// The trace of a log with this text.
std::shared_ptr<const Trace> traceOf(std::string_view log);

/// One letter a stage: `c` changed, `n` no-op, `u` unknown.
std::string verdictsOf(const Trace &trace);

/// What mlir-opt prints to standard error on a program in the checkout.
std::string runMlirOpt(std::string_view program, std::string_view pipeline,
                       const std::vector<std::string> &flags);

/// An After dump, spaced as MLIR spaces the root's where `body` is a module.
std::string after(std::string_view pass, std::string_view body);
std::string before(std::string_view pass, std::string_view body);

} // namespace irscope::test
