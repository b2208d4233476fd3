// Prints the CPU time of 512-cubed matrix products on the emulator, beside that of scalar C++.

#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/host/RunJob.h"
#include "tests/replay/run/support/CudaKernels.h"
#include "tests/replay/run/support/Kernels.h"
#include "tests/replay/run/support/StatementTable.h"
#include "tests/replay/run/support/Toolkit.h"

#include <algorithm>
#include <ctime>

namespace irscope::test {
namespace {

constexpr int size = 512;

[[gnu::noinline]] void multiply(const float *a, const float *b, float *out) {
  for (int row = 0; row < size; ++row) {
#pragma clang loop vectorize(disable)
    for (int column = 0; column < size; ++column) {
      float sum = 0;
      for (int k = 0; k < size; ++k)
        sum += a[row * size + k] * b[k * size + column];
      out[row * size + column] = sum;
    }
  }
}

/// The least of five runs, over all threads.
double cpuSeconds(const std::function<void()> &work) {
  std::array<double, 5> runs{};
  for (double &seconds : runs) {
    const std::clock_t start = std::clock();
    work();
    seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  }
  return std::ranges::min(runs);
}

int measure() {
  std::vector<float> in(2 * size * size);
  for (size_t at = 0; at < in.size(); ++at)
    in[at] = static_cast<int>(noise(at) % 9) - 4;
  std::vector<float> out(size * size);
  const Array zeros = arrayOf(ElementType::F32, out);
  const double scalar = cpuSeconds([&] { multiply(in.data(), &in[size * size], out.data()); });
  fmt::print("{:<10} {:.3f} s\n", "scalar C++", scalar);

  const std::string ptx = compileCuda("Speed", CudaCompiler::Clang);
  for (const LaunchShape &shape :
       {LaunchShape{1024, 256, 0, "naive"}, {1024, 256, 0, "tiled"}, {256, 128, 0, "tensor"}}) {
    const KernelCase known{.job = kernelJob(ptx, shape, arrayOf(ElementType::F32, in), zeros),
                           .out = arrayOf(ElementType::F32, out)};
    Outcome outcome;
    const double seconds = cpuSeconds([&] { outcome = runJob(known.job, *makeCpuDevice()); });
    if (const std::string wrong = whatIsWrong(known, outcome); !wrong.empty()) {
      fmt::print(stderr, "{}: {}\n", shape.kernel, wrong);
      return 1;
    }
    fmt::print("{:<10} {:.3f} s, {:.1f} times\n", shape.kernel, seconds, seconds / scalar);
  }
  return 0;
}

} // namespace
} // namespace irscope::test

int main() {
  if (!irscope::test::toolkitPrograms().empty())
    return irscope::test::measure();
  fmt::print(stderr, "emulator_speed: {}\n", irscope::test::noToolkit);
  return 4;
}
