#include "tests/replay/run/support/CudaKernels.h"

#include "core/support/Files.h"
#include "tests/replay/run/support/CudaToolkit.h"
#include "tests/replay/run/support/Kernels.h"
#include "tests/replay/run/support/StatementTable.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace irscope::test {
namespace {

using Ints = std::vector<int32_t>;
using Floats = std::vector<float>;

Array floats(const Floats &values) {
  return arrayOf(ElementType::F32, values);
}

Floats square(const Floats &in) {
  Floats out(in.size());
  for (int row = 0; row < 32; ++row)
    for (int column = 0; column < 32; ++column)
      for (int k = 0; k < 32; ++k)
        out[row * 32 + column] += in[row * 32 + k] * in[k * 32 + column];
  return out;
}

Floats mathematics(const Floats &in) {
  Floats out;
  for (int thread = 0; thread < 32; ++thread) {
    const float single = in[thread] / 3 + 1.5F;
    const double x = single;
    for (const double value :
         {std::exp(x), std::log(x), std::sin(double{single * 1e6F}), std::tanh(x), std::erf(x),
          std::pow(x, 2.5), std::atan2(x, 2), std::fmod(9, x), std::exp(-x), 1 / std::sqrt(x),
          std::cbrt(x), std::round(x), std::exp(x), std::log(x), std::cos(x * 1e10),
          std::pow(x, 0.3)})
      out.push_back(value);
  }
  return out;
}

Floats smallFloats(const Floats &in) {
  Floats out;
  for (int thread = 0; thread < 32; ++thread) {
    const float x = in[thread];
    const float y = in[thread + 1];
    out.insert(out.end(), {std::max(x * x + y, x), std::max(y * y + x, y) / 4, y * y + y,
                           x < y ? 1.0F : 0.0F});
  }
  return out;
}

/// Applies `function` to each pair of the parts of type T.
template <typename T> uint32_t partwise(uint32_t a, uint32_t b, int (*function)(int, int)) {
  uint32_t result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(T))
    result |= uint32_t{std::make_unsigned_t<T>(function(T(a >> shift), T(b >> shift)))} << shift;
  return result;
}

Ints packedIntegers(const Ints &in) {
  const auto distance = [](int x, int y) { return std::abs(x - y); };
  Ints out;
  for (int thread = 0; thread < 32; ++thread) {
    const uint32_t a = in[thread] * 0x9e3779b9U;
    const uint32_t b = in[thread + 1] * 0x85ebca6bU;
    const uint32_t distances = partwise<uint8_t>(a, b, distance);
    for (const uint32_t value :
         {distances,
          partwise<int16_t>(a, b, [](int x, int y) { return std::clamp(x + y, -32768, 32767); }),
          partwise<int8_t>(a, b, [](int x, int y) { return std::max(x, y); }),
          partwise<uint8_t>(a, b, [](int x, int y) { return x < y ? -1 : 0; }),
          distances % 256 + (distances >> 8) % 256 + (distances >> 16) % 256 + (distances >> 24),
          partwise<uint16_t>(a, b, [](int x, int y) { return (x + y + 1) / 2; }),
          partwise<uint8_t>(a, b, [](int x, int y) { return std::max(x - y, 0); }),
          partwise<int16_t>(a, b, distance)})
      out.push_back(value);
  }
  return out;
}

Ints walks(const Ints &in) {
  Ints out;
  for (int thread = 0; thread < 32; ++thread) {
    int steps = 0;
    int peak = 1;
    for (int n = 1 + thread % 6; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1, ++steps)
      peak = std::max(peak, n);
    out.push_back(in[thread] % 2 == 0 ? steps : peak);
  }
  return out;
}

} // namespace

std::string compileCuda(std::string_view name, CudaCompiler compiler, const std::string &target) {
  std::vector<std::string> command{toolkitPrograms() / "nvcc", "-arch=" + target, "-ptx"};
  if (compiler != CudaCompiler::Nvcc)
    command = {"clang++-22",
               "--cuda-device-only",
               "--cuda-gpu-arch=" + target,
               "--cuda-path=" + toolkitPrograms().parent_path().string(),
               "-isystem" + (toolkitPrograms() / "../include/cccl").string(),
               compiler == CudaCompiler::Clang ? "-O3" : "-O0",
               "-S"};
  const ScratchFolder scratch;
  command.insert(command.end(),
                 {"-o", scratch / "out.ptx",
                  sourcePath(fmt::format("tests/replay/run/support/kernels/{}.cu", name))});
  const Finished compiled = runProgram(command);
  if (compiled.status != 0)
    throw std::runtime_error(compiled.err);
  return must(readFile(scratch / "out.ptx"));
}

std::vector<KernelCase> cudaCases(const std::string &ptx) {
  Ints whole(256);
  Floats real(1024);
  for (size_t at = 0; at < real.size(); ++at) {
    whole[at % 256] = noise(at) % 1000;
    real[at] = static_cast<int>(noise(at) % 9) - 4;
  }

  std::vector<KernelCase> cases;
  const auto add = [&](const LaunchShape &shape, const Array &out) -> KernelCase & {
    Array zeros = out;
    std::ranges::fill(zeros.bytes, std::byte{});
    return cases.emplace_back(KernelCase{
        "cuda-" + shape.kernel,
        kernelJob(ptx, shape, isFloat(out.type) ? floats(real) : ints(whole), zeros), out});
  };
  add({4, 256, 0, "tiledSquare"}, floats(square(real)));
  add({1, 128, 0, "tensorSquare"}, floats(square(real)));
  for (const char *kernel : {"treeSum", "shuffleSum", "lockedSum"})
    add({2, 128, 0, kernel}, ints({std::accumulate(whole.begin(), whole.begin() + 128, 0),
                                   std::accumulate(whole.begin() + 128, whole.end(), 0)}));
  Ints bins(16);
  for (const int32_t value : whole)
    ++bins[value % 16];
  add({4, 64, 0, "histogram"}, ints(bins));
  Ints sorted = whole;
  std::ranges::sort(sorted);
  add({1, 256, 1024, "bitonicSort"}, ints(sorted));

  Ints reversed(96);
  std::reverse_copy(whole.begin(), whole.begin() + 50, reversed.begin());
  add({1, 96, 0, "reverseSome"}, ints(reversed));
  Floats sines(64);
  for (int thread = 0; thread < 64; ++thread)
    sines[thread] = std::sin(real[thread % 50 ^ 1]);
  add({1, 64, 0, "paddedSine"}, floats(sines)).tolerance = 1e-6;
  add({1, 32, 0, "mathematics"}, floats(mathematics(real))).tolerance = 1e-6;
  add({1, 32, 0, "smallFloats"}, floats(smallFloats(real)));
  add({1, 32, 0, "packedIntegers"}, ints(packedIntegers(whole)));
  add({1, 32, 0, "calls"}, ints(walks(whole))).printed = "thread 005 0.25 1099511627776\n";
  return cases;
}

} // namespace irscope::test
