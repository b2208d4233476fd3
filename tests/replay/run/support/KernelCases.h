#pragma once

#include "replay/bundle/Job.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace irscope::test {

/// The text of kernels/NAME.ptx. Each defines `kernel(in, out)`.
std::string kernelPtx(std::string_view name);

/// A job around a kernel, with what a plain C++ version says that it must give.
struct KernelCase {
  std::string name;
  Job job;
  /// Argument 1 after the run; none where the kernel must fault.
  std::optional<Array> out;
  std::string printed;
  /// How far a float may be off, relative to one plus its size.
  double tolerance = 0;
  /// The statement that gives the elements of `out` from each position on.
  std::map<size_t, std::string> statements;
};

/// Empty where the outcome is the right one.
std::string whatIsWrong(const KernelCase &known, const Outcome &outcome);

/// Small kernels for what a device must do beyond computing.
std::vector<KernelCase> deviceCases();
/// One for each family of instructions.
std::vector<KernelCase> arithmeticCases();
KernelCase videoCase();
std::vector<KernelCase> cooperationCases();
std::vector<KernelCase> matrixCases();
std::vector<KernelCase> memoryCases();
std::vector<KernelCase> narrowFloatCases();
/// What the GPUs after sm_80 add to the arithmetic.
std::vector<KernelCase> laterArithmeticCases();
/// Of `wgmma` and `tcgen05`.
std::vector<KernelCase> sparseCases();
/// Those of sm_100 and later that need no CUDA compiler.
std::vector<KernelCase> laterBlackwellCases();
/// All of the above.
std::vector<KernelCase> kernelCases();

} // namespace irscope::test
