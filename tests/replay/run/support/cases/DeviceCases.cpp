#include "tests/replay/run/support/KernelCases.h"

#include "tests/replay/run/support/Kernels.h"

#include <algorithm>

namespace irscope::test {
namespace {

using Ints = std::vector<int32_t>;

Ints scattered(int count) {
  Ints values(count);
  for (int index = 0; index < count; ++index)
    values[index] = index * index * 37 % 1009;
  return values;
}

KernelCase makeCase(const std::string &name, const LaunchShape &shape, Array in, Array out,
                    std::optional<Array> expected, int launches = 1) {
  return {name, kernelJob(kernelPtx(name), shape, std::move(in), std::move(out), launches),
          std::move(expected)};
}

KernelCase accumulate() {
  const Ints in = scattered(128);
  Ints out = in;
  for (int32_t &value : out)
    value = 5 + (3 * value);
  return makeCase("accumulate", {2, 64}, ints(in), ints(Ints(128, 5)), ints(out), 3);
}

KernelCase atomics() {
  const Ints in = scattered(1024);
  Ints out(9);
  for (const int32_t value : in)
    out[value % 8] += value;
  out[8] = std::ranges::max(in);
  return makeCase("atomics", {8, 128}, ints(in), ints(Ints(9)), ints(out));
}

KernelCase largeSharedMemory() {
  constexpr int threads = 256;
  constexpr int words = 20480;
  const Ints in = scattered(threads);
  Ints out(threads);
  for (int word = 0; word < words; ++word)
    out[threads - 1 - (word % threads)] += in[word % threads] + word;
  return makeCase("large-shared-memory", {1, threads, 4 * words}, ints(in), ints(Ints(threads)),
                  ints(out));
}

KernelCase moduleVariable() {
  return makeCase("module-variable", {1, 1}, ints({7}), ints({0}), ints({100 + 7 + 7}), 2);
}

KernelCase declarations() {
  return makeCase("declarations", {1, 1}, ints({3, 4}), ints({0, 0, 0}), ints({4 + 9, 3, 20}), 2);
}

KernelCase printing() {
  KernelCase made = makeCase("printf", {1, 2}, ints({11, -22}), ints({0}), ints({0}));
  made.printed = "0: 11\n1: -22\n";
  return made;
}

KernelCase faulting(std::string name, std::string_view body, std::string_view declarations = {}) {
  return {std::move(name), kernelJob(kernelAround(body, declarations), {}, ints({0}), ints({0}))};
}

KernelCase failedAssertion() {
  return faulting("assert", R"(cvta.global.u64 %d0, text;
                               { .param .b64 name, width; .param .b32 line;
                               st.param.b64 [name], %d0; st.param.b64 [width], 1; st.param.b32 [line], 7;
                               call __assertfail, (name, name, line, name, width); })",
                  R"(.global .b8 text[2] = {120, 0};
.extern .func __assertfail(.param .b64 message, .param .b64 file, .param .b32 line,
                           .param .b64 function, .param .b64 width);)");
}

} // namespace

std::vector<KernelCase> deviceCases() {
  return {accumulate(),
          atomics(),
          largeSharedMemory(),
          moduleVariable(),
          declarations(),
          printing(),
          faulting("trap", "trap;"),
          failedAssertion(),
          makeCase("illegal-address", {1, 1}, ints({0}), ints({0}), std::nullopt)};
}

} // namespace irscope::test
