#pragma once

#include "core/trace/Trace.h"

#include <string>
#include <vector>

namespace irscope::test {

/// The trace of a log with this text.
std::shared_ptr<const Trace> traceOf(std::string_view log);

/// The trace of a file or folder.
std::shared_ptr<const Trace> traceOfFile(const std::filesystem::path &log);

/// One letter a stage: `c` changed, `n` no-op, `u` unknown.
std::string verdictsOf(const Trace &trace);

/// One digit a stage.
std::string compilationsOf(const Trace &trace);

/// What mlir-opt prints to standard error on a program in the checkout.
std::string runMlirOpt(std::string_view program, std::string_view pipeline,
                       const std::vector<std::string> &flags);

/// The LLVM IR that clang makes of a program in tests/parser/programs.
std::string llvmIrOf(std::string_view program, const std::vector<std::string> &flags);

/// The log that a trace gives back.
std::string exported(const Trace &trace);

/// Every stage's pass, unit, line, verdict and failure, a line each.
std::string summaryOf(const Trace &trace);

/// A log cut before each line that starts an MLIR header.
std::vector<std::string> cutAtHeaders(std::string_view log);

/// An After dump, spaced as MLIR spaces the root's where `body` is a module.
std::string after(std::string_view pass, std::string_view body);
std::string before(std::string_view pass, std::string_view body);

} // namespace irscope::test
